//! A null that serde omits does not count towards `min_properties`.
//! example: {"limit":1}
//! invalid: {"limit":null}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[structural(min_properties = 1)]
pub struct Spec { #[serde(skip_serializing_if = "Option::is_none")] limit: Option<u8> }
