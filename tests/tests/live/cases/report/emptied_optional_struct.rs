//! The server may reject an apply that empties the optional struct `repair`, but must not store it
//! as `None`.
//! example: {"name":"n","repair":{}}
//! step: apply {"name":"n","repair":{"drain":true}}
//! step: ?apply {"name":"n","repair":{}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    repair: Option<RepairConfig>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct RepairConfig {
    #[serde(skip_serializing_if = "Option::is_none")]
    drain: Option<bool>,
}
