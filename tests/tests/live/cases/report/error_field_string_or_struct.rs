//! The error for a `Long` variant without `tag` must name `spec.image.tag`.
//! example: {"image":{"repository":"r","tag":"t"}}
//! example: {"image":"r:t"}
//! blames: spec.image.tag {"image":{"repository":"r"}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec { image: Image }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum Image { Short(String), Long { repository: String, tag: String } }
