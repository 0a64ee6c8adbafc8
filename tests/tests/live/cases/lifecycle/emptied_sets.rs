//! Server-side apply can empty the required set `errors` and the optional set `allow`.
//! example: {"errors":["a"],"allow":["b"]}
//! step: apply {"errors":["a"],"allow":["b"]}
//! step: apply {"errors":[],"allow":[]}

use super::*;

use std::collections::BTreeSet;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec { errors: BTreeSet<String>, allow: Option<BTreeSet<String>> }
