//! The error for an invalid internally tagged variant names only the invalid field.
//! example: {"store":{"type":"S3","bucket":"b","region":"r"}}
//! example: {"store":{"type":"Gcs","bucket":"b","project":"p"}}
//! example: {"store":{"type":"Volume","gib":1}}
//! blames: spec.store.project {"store":{"type":"Gcs","bucket":"b"}}
//! blames: spec.store.project {"store":{"type":"Gcs","bucket":"b","region":"r"}}
//! blames: spec.store.gib {"store":{"type":"Volume"}}
//! blames: spec.store.type {"store":{"type":"s3","bucket":"b","region":"r"}}
//! blames: spec.store.type {"store":{"bucket":"b"}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    store: StorageBackend,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "type")]
enum StorageBackend {
    S3 { bucket: String, region: String },
    Gcs { bucket: String, project: String },
    Volume { gib: u8 },
    Memory,
}
