//! A conversion that is declared `lossless` can be `immutable` and a list key.
//! example: {"owner":"a","peers":[{"name":"b"}]}
//! invalid: {"owner":"a","peers":[{"name":"b"},{"name":"b"}]}
//! step: create {"owner":"a","peers":[]}
//! step: write-back
//! step: !put {"owner":"b","peers":[]}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    #[structural(immutable)]
    owner: LosslessName,
    #[structural(list_map_keys = ["name"])]
    peers: Vec<NamedPeer>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct NamedPeer { name: LosslessName }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(from = "String", into = "String")]
#[structural(lossless)]
struct LosslessName(String);

impl From<String> for LosslessName { fn from(text: String) -> Self { LosslessName(text) } }
impl From<LosslessName> for String { fn from(name: LosslessName) -> Self { name.0 } }
