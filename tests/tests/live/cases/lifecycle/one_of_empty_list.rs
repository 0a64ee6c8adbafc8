//! A default that serde omits counts as unset under `exactly_one_of`, so the write-back is
//! accepted.
//! example: {"hosts":["a"]}
//! example: {"hosts":[],"port":80}
//! example: {"all":true,"port":0}
//! invalid: {"hosts":[]}
//! invalid: {"all":false}
//! invalid: {"hosts":["a"],"port":80}
//! step: create {"hosts":[],"all":true}
//! step: write-back

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[structural(exactly_one_of = ["hosts", "all", "port"])]
pub struct Spec {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    hosts: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    all: bool,
    #[serde(default, skip_serializing_if = "is_zero")]
    port: u16,
}

fn is_zero(port: &u16) -> bool {
    *port == 0
}
