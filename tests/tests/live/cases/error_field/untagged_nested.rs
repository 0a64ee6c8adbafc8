//! The error names the missing field of the untagged variant that matches the object's keys, at any
//! depth.
//! example: {"sources":["a",{"url":"u","auth":{"user":"u","password":"p"}},{"path":"p"},{"bucket":"b","region":"r"}]}
//! blames: spec.sources[0].auth.password {"sources":[{"url":"u","auth":{"user":"u"}}]}
//! blames: spec.sources[0].url {"sources":[{"auth":{"user":"u","password":"p"}}]}
//! blames: spec.sources[0].bucket {"sources":[{"region":"r"}]}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    sources: Vec<ConfigSource>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum ConfigSource {
    Name(String),
    File { path: String },
    Http { url: String, auth: Auth },
    S3 { bucket: String, region: String },
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct Auth {
    user: String,
    password: String,
}
