//! `skip_serializing_if` with and without `default`. `hosts` is omitted when empty, but required on
//! input.
//! example: {"hosts":["a.example"]}
//! example: {"hosts":["a.example"],"issuer":"ca","usages":["server"],"wildcard":true}
//! example: {"hosts":["a.example"],"issuer":null,"usages":[],"wildcard":false}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hosts: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    issuer: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    usages: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    wildcard: bool,
}
