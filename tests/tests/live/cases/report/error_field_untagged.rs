//! The error for a `Basic` variant without `password` must name that field, and not `token`.
//! example: {"credentials":{"user":"u","password":"p"}}
//! blames: spec.credentials.password {"credentials":{"user":"u"}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec { credentials: Credentials }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum Credentials { Token { token: String }, Basic { user: String, password: String } }
