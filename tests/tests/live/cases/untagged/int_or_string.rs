//! User-defined int-or-string enums: `Port` with a `u16`, and `WorkerCount` with a unit enum.
//! example: {"port":8080,"workers":4}
//! example: {"port":"http","workers":"auto"}
//! example: {"port":1,"workers":"max","fallback":"admin"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    port: Port,
    workers: WorkerCount,
    fallback: Option<Port>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum Port { Number(u16), Name(String) }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum WorkerCount { Count(u32), Keyword(WorkerKeyword) }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "lowercase")]
enum WorkerKeyword { Auto, Max }
