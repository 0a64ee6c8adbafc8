//! Adjacently tagged variants whose content is a string, an optional string or absent.
//! example: {"affinity":{"mode":"Cookie","name":"sid"}}
//! example: {"affinity":{"mode":"Header","name":"x-user"}}
//! example: {"affinity":{"mode":"Header"}}
//! example: {"affinity":{"mode":"Header","name":null}}
//! example: {"affinity":{"mode":"Off"}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    affinity: Affinity,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "mode", content = "name")]
enum Affinity { Cookie(String), Header(Option<String>), Off }
