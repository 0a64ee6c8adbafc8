//! serde serializes a `MicroTime` with six fractional digits, and `immutable` accepts that
//! write-back.
//! example: {"at":"2026-03-01T08:00:00.123456Z"}
//! step: create {"at":"2026-03-01T09:00:00.123456789+01:00"}
//! step: ~write-back
//! step: !put {"at":"2026-03-01T08:00:00.123457Z"}
//! step: !put {"at":"2026-03-01T08:00:01.123456Z"}
//! step: new
//! step: create {"at":"1969-12-31T23:59:59.999999999Z"}
//! step: ~write-back

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    #[structural(immutable)]
    at: k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime,
}
