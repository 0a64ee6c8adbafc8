//! `#[serde(borrow)]` does not change the wire form.
//! example: {"name":"a"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema)]
struct BorrowedName<'a> { #[serde(borrow)] name: std::borrow::Cow<'a, str> }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec { name: String }
