//! Applying `tracing: null` stores `None`, although the server had defaulted `tracing.percent`.
//! example: {"name":"n","tracing":{"endpoint":"e"}}
//! step: apply {"name":"n","tracing":{"endpoint":"e"}}
//! step: apply {"name":"n","tracing":null}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    name: String,
    tracing: Option<TracingConfig>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct TracingConfig {
    endpoint: Option<String>,
    #[serde(default = "get_default_percent")]
    percent: u8,
}

fn get_default_percent() -> u8 {
    10
}
