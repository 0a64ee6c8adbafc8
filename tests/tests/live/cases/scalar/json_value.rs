//! `serde_json::Value` as a required, optional and defaulted field, and a `serde_json::Number`.
//! example: {"values":{"image":{"tag":"1"},"list":[1,"a",null],"off":null},"scale":2}
//! example: {"values":"text","overrides":{"a":{"b":1}},"extra":[true],"scale":0.5}
//! example: {"values":7,"overrides":null,"scale":-1}

use super::*;
use serde_json::{Number, Value};

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    values: Value,
    overrides: Option<Value>,
    #[serde(default)]
    extra: Value,
    scale: Number,
}
