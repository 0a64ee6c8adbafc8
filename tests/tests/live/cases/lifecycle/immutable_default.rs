//! An `immutable` field whose default is skipped in serialization cannot be set by an update.
//! example: {}
//! example: {"encrypted":true}
//! step: create {}
//! step: !put {"encrypted":true}
//! step: write-back

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[structural(immutable)]
    encrypted: bool,
}
