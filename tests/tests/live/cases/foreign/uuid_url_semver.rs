//! `Uuid`, also as a map key and without hyphens, `Url` and `semver::Version`.
//! example: {"tenant":"6f1c2a9e-3b4d-4e5f-8a7b-9c0d1e2f3a4b","endpoint":"https://api.example.org/v1?x=1","version":"1.2.3","names":{}}
//! example: {"tenant":"6f1c2a9e3b4d4e5f8a7b9c0d1e2f3a4b","endpoint":"s3://bucket/prefix","mirror":"mailto:ops@example.org","version":"2.0.0-rc.1+build.5","names":{"00000000-0000-0000-0000-000000000001":"first"}}

use super::*;
use semver::Version;
use std::collections::BTreeMap;
use url::Url;
use uuid::Uuid;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    tenant: Uuid,
    endpoint: Url,
    mirror: Option<Url>,
    version: Version,
    names: BTreeMap<Uuid, String>,
}
