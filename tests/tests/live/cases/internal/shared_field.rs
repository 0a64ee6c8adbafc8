//! Variants share `region`, required in `S3` and optional in `Gcs`, and `bucket`, with different
//! doc comments.
//! example: {"store":{"kind":"S3","bucket":"b","region":"eu"}}
//! example: {"store":{"kind":"Gcs","bucket":"b"}}
//! example: {"store":{"kind":"Gcs","bucket":"b","region":null}}
//! example: {"store":{"kind":"Gcs","bucket":"b","region":"us"}}
//! example: {"store":{"kind":"Disk","path":"/d"}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    store: StorageBackend,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "kind")]
enum StorageBackend {
    S3 {
        /// The S3 bucket.
        bucket: String,
        region: String,
    },
    Gcs {
        /// The Cloud Storage bucket.
        bucket: String,
        region: Option<String>,
    },
    Disk { path: String },
}
