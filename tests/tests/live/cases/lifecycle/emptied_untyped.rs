//! Server-side apply converts an emptied `env` map to null. The server may reject the write, but
//! must not store the null.
//! example: {"env":"inherit"}
//! example: {"env":{"a":"b"}}
//! step: apply {"env":{"a":"b"}}
//! step: ?apply {"env":{}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec { env: Env }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum Env { Preset(String), Vars(std::collections::BTreeMap<String, String>) }
