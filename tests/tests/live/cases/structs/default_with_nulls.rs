//! The default of `placement` serializes with nulls, and the API server validates it against the
//! schema.
//! example: {}
//! example: {"placement":{}}
//! example: {"placement":{"zone":"a","spread":"Host","rack":{"name":"r1"},"hints":{"gpu":true}}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    #[serde(default)]
    placement: PlacementConfig,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq, Default)]
struct PlacementConfig {
    zone: Option<String>,
    spread: Option<SpreadPolicy>,
    #[serde(default)]
    rack: Option<RackSelector>,
    hints: Option<serde_json::Value>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
enum SpreadPolicy { Host }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct RackSelector { name: String }
