//! The server rejects common malformed URLs that `url::Url` cannot parse.
//! example: {"endpoint":"https://user:secret@db.example.com:5432/a/b?c=d#e"}
//! example: {"endpoint":"http://[::1]:8080/"}
//! example: {"endpoint":"s3://bucket/key"}
//! example: {"endpoint":"mailto:ops@example.com"}
//! invalid: {"endpoint":"https://"}
//! invalid: {"endpoint":"http://host:80800/"}
//! invalid: {"endpoint":"http://${HOST}:${PORT}/"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec { endpoint: url::Url }
