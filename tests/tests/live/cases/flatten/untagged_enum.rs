//! A flattened untagged enum with documented, overlapping variants, a default and an empty last
//! variant.
//! example: {"replicas":1,"image":"r/app:1","version":"1"}
//! example: {"replicas":1,"version":"1"}
//! example: {"replicas":1,"version":"1","channel":"Edge"}
//! example: {"replicas":1}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    replicas: i32,
    #[serde(flatten)]
    release: ReleaseSource,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum ReleaseSource {
    /// A custom container `image` with its `version`.
    Custom { image: String, version: String },
    /// A published `version` from a release `channel`.
    Published {
        version: String,
        #[serde(default)]
        channel: ReleaseChannel,
    },
    /// The latest published version.
    Newest {},
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq, Default)]
enum ReleaseChannel {
    #[default]
    Stable,
    Edge,
}
