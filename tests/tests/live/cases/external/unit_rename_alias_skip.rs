//! Unit variants with `rename_all`, `rename`, `alias`, discriminants, `skip`, `skip_serializing`
//! and `skip_deserializing`.
//! example: {"protocol":"h-t-t-p"}
//! example: {"protocol":"grpc-web"}
//! example: {"protocol":"h2"}
//! example: {"protocol":"http2"}
//! example: {"protocol":"spdy"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    protocol: Protocol,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "kebab-case")]
enum Protocol {
    HTTP = 1,
    GrpcWeb = 2,
    #[serde(rename = "h2", alias = "http2")]
    HttpTwo = 3,
    #[serde(skip_serializing)]
    Spdy = 4,
    #[serde(skip_deserializing)]
    Detected = 5,
    #[serde(skip)]
    Unset = 6,
}
