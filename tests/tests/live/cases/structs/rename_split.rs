//! A field that serializes as `secretName` and deserializes from `secret` or `secretName`.
//! example: {"secret":"tls"}
//! example: {"secretName":"tls"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    #[serde(rename(serialize = "secretName", deserialize = "secret"), alias = "secretName")]
    secret: String,
}
