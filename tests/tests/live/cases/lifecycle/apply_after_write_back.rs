//! The write-back adds `prefix: null` inside an enum variant. The next unforced apply must not
//! conflict with it.
//! example: {"destination":{"s3":{"bucket":"b"}}}
//! step: apply {"destination":{"s3":{"bucket":"b"}}}
//! step: write-back
//! step: apply-unforced {"destination":{"s3":{"bucket":"b"}}}
//! step: apply-unforced {"destination":{"s3":{"bucket":"c"}}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec { destination: BackupDestination }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
enum BackupDestination { S3 { bucket: String, prefix: Option<String> }, Discard {} }
