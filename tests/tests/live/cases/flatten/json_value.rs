//! Unknown keys collected by a flattened `Value`, `serde_json::Map` and `HashMap<String, Value>`.
//! example: {"name":"a","input":{"id":"i"},"output":{"id":"o"}}
//! example: {"name":"a","x":{"deep":[1]},"input":{"id":"i","batch":{"size":5}},"output":{"id":"o","tags":["t"],"on":true}}

use super::*;
use serde_json::{Map, Value};
use std::collections::HashMap;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    name: String,
    input: InputConfig,
    output: OutputConfig,
    #[serde(flatten)]
    rest: Value,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct InputConfig {
    id: String,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct OutputConfig {
    id: String,
    #[serde(flatten)]
    rest: HashMap<String, Value>,
}
