//! `deny_unknown_fields` on the root, on list items and on a struct with no fields.
//! example: {"rules":[]}
//! example: {"rules":[{"cidr":"10.0.0.0/8","port":443}],"audit":{}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    rules: Vec<FirewallRule>,
    audit: Option<AuditConfig>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(deny_unknown_fields)]
struct FirewallRule {
    cidr: String,
    port: Option<i32>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(deny_unknown_fields)]
struct AuditConfig {}
