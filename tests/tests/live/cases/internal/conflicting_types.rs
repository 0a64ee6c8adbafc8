//! The field `value` has a different JSON type in each variant.
//! example: {"match":{"op":"Equals","value":"a"}}
//! example: {"match":{"op":"Above","value":5}}
//! example: {"match":{"op":"Present","value":true}}
//! example: {"match":{"op":"In","value":["a","b"]}}
//! example: {"match":{"op":"Within","value":{"low":1,"high":2}}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    r#match: ValueMatcher,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "op")]
enum ValueMatcher {
    Equals { value: String },
    Above { value: i64 },
    Present { value: bool },
    In { value: Vec<String> },
    Within { value: Bounds },
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct Bounds { low: i64, high: i64 }
