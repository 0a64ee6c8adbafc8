//! The server rejects a number outside the range of `f32`, which serde_json with `float_roundtrip`
//! cannot deserialize.
//! example: {"gain":0.5}
//! example: {"gain":-3}
//! invalid: {"gain":1e39}
//! invalid: {"gain":-1e39}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec { gain: f32 }
