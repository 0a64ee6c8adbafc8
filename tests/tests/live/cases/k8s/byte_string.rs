//! `ByteString`, which serializes as base64, as a required field, an optional field and a map
//! value.
//! example: {"caBundle":"aGVsbG8=","files":{}}
//! example: {"caBundle":"","seed":"AAEC/w==","files":{"a.bin":"YQ=="}}

use super::*;
use k8s_openapi::ByteString;
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    ca_bundle: ByteString,
    seed: Option<ByteString>,
    files: BTreeMap<String, ByteString>,
}
