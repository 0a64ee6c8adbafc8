//! `f32` and `f64` fields with fractional and integer values, and a default that `f32` cannot
//! represent exactly.
//! example: {"ratio":0.25,"threshold":99.9}
//! example: {"ratio":1,"threshold":-3,"jitter":0.5,"ceiling":1.5e10}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    ratio: f32,
    threshold: f64,
    #[serde(default = "get_default_jitter")]
    jitter: f32,
    ceiling: Option<f64>,
}

fn get_default_jitter() -> f32 { 0.1 }
