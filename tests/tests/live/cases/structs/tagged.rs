//! A struct with `serde(tag)`, whose tag is always serialized but ignored on deserialization.
//! example: {"target":{"kind":"Bucket","name":"logs"}}
//! example: {"target":{"name":"logs"}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    target: BucketRef,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "kind", rename = "Bucket")]
struct BucketRef {
    name: String,
}
