//! Rules on a variant and on a flattened `Option`, which are emitted on the parent schema node.
//! example: {"size":{"type":"Range","min":1,"max":2}}
//! example: {"size":{"type":"span's","min":1,"max":2},"user":"a"}
//! example: {"size":{"type":"Fixed","min":5},"token":"t"}
//! invalid: {"size":{"type":"Range","min":3,"max":2}}
//! invalid: {"size":{"type":"span's","min":3,"max":2}}
//! invalid: {"size":{"type":"Fixed","min":5},"user":"a","token":"t"}
//! invalid: {"size":{"type":"Fixed","min":5},"user":"a","bearer":"t"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    size: SizeConfig,
    #[serde(flatten)]
    auth: Option<Auth>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "type")]
enum SizeConfig {
    #[serde(alias = "span's")]
    #[structural(validation(rule = "self.min <= self.max // inclusive"))]
    Range { min: u8, max: u8 },
    Fixed { min: u8 },
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[structural(exactly_one_of = ["user", "token"])]
struct Auth {
    user: Option<String>,
    #[serde(alias = "bearer")]
    token: Option<String>,
}
