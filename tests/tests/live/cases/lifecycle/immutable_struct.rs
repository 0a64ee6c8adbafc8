//! In an `immutable` struct, a null and an absent `zone` are equal on every Kubernetes release.
//! example: {"storage":{"class":"fast"}}
//! step: create {"storage":{"class":"fast"}}
//! step: write-back
//! step: label
//! step: !put {"storage":{"class":"slow"}}
//! step: !put {"storage":{"class":"fast","zone":"a"}}
//! step: new
//! step: apply {"storage":{"class":"fast","zone":null}}
//! step: label

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec { #[structural(immutable)] storage: Storage }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct Storage { class: String, zone: Option<String> }
