//! `Time`, `Option<MicroTime>` and `Vec<Condition>` fields.
//! example: {"startAt":"2026-01-02T03:04:05Z"}
//! example: {"startAt":"2026-01-02T03:04:05+02:00","renewed":"2026-01-02T03:04:05.123456Z","conditions":[{"type":"Ready","status":"True","reason":"Done","message":"","lastTransitionTime":"2026-01-02T03:04:05Z","observedGeneration":3},{"type":"Degraded","status":"False","reason":"Fine","message":"ok","lastTransitionTime":"2026-01-02T03:04:05Z"}]}

use super::*;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, MicroTime, Time};

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    start_at: Time,
    renewed: Option<MicroTime>,
    #[serde(default)]
    conditions: Vec<Condition>,
}
