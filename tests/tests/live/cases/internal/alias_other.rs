//! An internally tagged enum with `rename`, variant and field aliases, `rename_all_fields` and a
//! `serde(other)` variant.
//! example: {"sink":{"sinkType":"object-store","bucketName":"b"}}
//! example: {"sink":{"sinkType":"s3","bucket":"b"}}
//! example: {"sink":{"sinkType":"syslog+tcp","remoteHost":"h"}}
//! invalid: {"sink":{"sinkType":"future"}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    sink: LogSink,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "sinkType", rename_all = "kebab-case", rename_all_fields = "camelCase")]
enum LogSink {
    #[serde(alias = "s3")]
    ObjectStore {
        #[serde(alias = "bucket")]
        bucket_name: String,
    },
    #[serde(rename = "syslog+tcp")]
    Syslog { remote_host: String },
    #[serde(other)]
    Unsupported,
}
