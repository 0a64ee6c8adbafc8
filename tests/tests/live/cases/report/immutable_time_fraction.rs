//! serde truncates a `Time` with milliseconds to seconds, and `immutable` must accept that
//! write-back.
//! example: {"notBefore":"2026-03-01T08:00:00Z"}
//! step: create {"notBefore":"2026-03-01T08:00:00.250Z"}
//! step: ~write-back
//! step: !put {"notBefore":"2026-03-01T08:00:01Z"}

use super::*;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    #[structural(immutable)]
    not_before: Time,
}
