//! `Spec` is an internally tagged enum whose tag is named `kind`.
//! example: {"kind":"Full"}
//! example: {"kind":"Incremental","base":"b-1"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "kind")]
pub enum Spec {
    Full,
    Incremental { base: String },
}
