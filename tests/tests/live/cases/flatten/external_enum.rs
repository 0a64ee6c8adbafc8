//! List items that flatten an externally tagged enum, which is the Kubernetes one-of convention.
//! example: {"volumes":[{"name":"a","claim":"data"},{"name":"b","readOnly":true,"secret":{"name":"s"}},{"name":"c","scratch":{}}]}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    volumes: Vec<Volume>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
struct Volume {
    name: String,
    read_only: Option<bool>,
    #[serde(flatten)]
    source: VolumeSource,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
enum VolumeSource {
    /// The name of an existing PersistentVolumeClaim.
    Claim(String),
    Secret { name: String },
    Scratch {},
}
