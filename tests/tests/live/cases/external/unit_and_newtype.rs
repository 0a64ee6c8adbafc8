//! An enum with one unit variant, serialized as a string, and one newtype variant, serialized as an
//! object.
//! example: {"rust_enum":"Something"}
//! example: {"rust_enum":{"SomethingElse":"a"}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    rust_enum: RustEnum,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
enum RustEnum {
    Something,
    SomethingElse(String),
}
