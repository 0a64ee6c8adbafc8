//! One field manager replaces the object `values.resources` with `{}`. The server must not store
//! null.
//! example: {"values":{"resources":{}}}
//! step: apply {"values":{"replicas":1,"resources":{"cpu":"1"}}}
//! step: ?apply {"values":{"replicas":1,"resources":{}}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec { values: serde_json::Map<String, serde_json::Value> }
