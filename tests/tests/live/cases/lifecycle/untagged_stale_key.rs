//! After a patch to the untagged variant `Secret`, the stored value must not deserialize as
//! `Inline`.
//! example: {"password":{"value":"a"}}
//! example: {"password":{"secret":"db"}}
//! step: !create {"password":{"value":"a","secret":"db"}}
//! step: new
//! step: create {"password":{"value":"a"}}
//! step: ?merge {"password":{"secret":"db"}}
//! step: ?apply-other {"password":{"secret":"db"}}
//! step: put {"password":{"secret":"db"}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec { password: PasswordSource }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum PasswordSource { Inline { value: String }, Secret { secret: String } }
