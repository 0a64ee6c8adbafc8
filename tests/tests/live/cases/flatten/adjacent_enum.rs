//! A flattened adjacently tagged enum in a struct with one other field, `name`.
//! example: {"name":"www","type":"A","data":["192.0.2.1"]}
//! example: {"name":"www","type":"Cname","data":"a.example"}
//! example: {"name":"@","type":"Mx","data":{"host":"m","priority":10}}
//! example: {"name":"old","type":"Tombstone"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    name: String,
    #[serde(flatten)]
    record: DnsRecord,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "type", content = "data")]
enum DnsRecord {
    A(Vec<String>),
    Cname(String),
    Mx { host: String, priority: u16 },
    Tombstone,
}
