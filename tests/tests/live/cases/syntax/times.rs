//! Times that the server's formats accept, but `Time` and the chrono types cannot parse.
//! example: {"at":"2024-01-01T00:00:00Z","until":"2024-01-01T01:00:00+01:00","daily":"23:00:00"}
//! invalid: {"at":"9999-12-31T23:59:59Z","until":"2024-01-01T00:00:00Z","daily":"23:00:00"}
//! invalid: {"at":[],"until":"2024-01-01T00:00:00Z","daily":"23:00:00"}
//! invalid: {"at":"2024-01-01T00:00:00Z","until":"2024-01-01T00:00:00+99:00","daily":"23:00:00"}
//! invalid: {"at":"2024-01-01T00:00:00Z","until":"2024-01-01T00:00:00Z","daily":"24:00"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    at: k8s_openapi::apimachinery::pkg::apis::meta::v1::Time,
    until: chrono::DateTime<chrono::Utc>,
    daily: chrono::NaiveTime,
}
