//! One field manager switches an untagged enum to a variant that is written as `{}`.
//! example: {"auth":{}}
//! step: apply {"auth":{"secret":"s"}}
//! step: write-back
//! step: apply {"auth":{}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec { auth: Auth }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum Auth { Token { secret: String }, Anonymous {} }
