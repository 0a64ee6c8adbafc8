//! CEL rules on a type and on a field, and `exactly_one_of` with field names that CEL escapes.
//! example: {"min":1,"max":2,"secret-name":"a"}
//! example: {"min":1,"max":1,"namespace":"a"}
//! invalid: {"min":3,"max":2,"namespace":"a"}
//! invalid: {"min":1,"max":13,"namespace":"a"}
//! invalid: {"min":1,"max":2}
//! invalid: {"min":1,"max":2,"namespace":"a","secret-name":"a"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "kebab-case")]
#[structural(validation(
    rule = "self.min <= self.max",
    message = "min exceeds max",
    field_path = ".min"
))]
#[structural(exactly_one_of = ["secret-name", "namespace"])]
pub struct Spec {
    min: u16,
    #[structural(validation(rule = "self != 13"))]
    max: u16,
    #[structural(immutable)]
    secret_name: Option<String>,
    namespace: Option<String>,
}
