//! One field manager switches an adjacently tagged enum to a variant that is declared as `Name {}`.
//! example: {"auth":{"method":"Anonymous","options":{}}}
//! step: apply {"auth":{"method":"Token","options":{"secret":"s"}}}
//! step: apply {"auth":{"method":"Anonymous","options":{}}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec { auth: Auth }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "method", content = "options")]
enum Auth { Anonymous {}, Token { secret: String } }
