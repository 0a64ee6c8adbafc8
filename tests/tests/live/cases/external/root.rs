//! `Spec` is an externally tagged enum with struct variants.
//! example: {"snapshot":{"volume":"data"}}
//! example: {"dump":{"database":"orders","compress":true}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub enum Spec {
    Snapshot { volume: String },
    Dump { database: String, compress: Option<bool> },
}
