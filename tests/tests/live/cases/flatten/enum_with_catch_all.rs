//! The catch-all map of `Custom` accepts any value for a field of `Http`, while the flattened
//! `Option<Tls>` keeps the schema of `hosts`.
//! example: {"plugin":{"type":"Http","port":80},"hosts":["a"],"note":1}
//! example: {"plugin":{"type":"Custom","port":"any","other":[null]}}

use super::*;
use serde_json::Map;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    plugin: Plugin,
    #[serde(flatten)]
    tls: Option<Tls>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "type")]
enum Plugin {
    Http { port: u16 },
    Custom(Map<String, Value>),
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct Tls {
    hosts: Vec<String>,
}
