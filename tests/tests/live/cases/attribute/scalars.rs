//! Numeric bounds, length limits and `pattern`, from literals and constants, on an `Option` and a
//! newtype.
//! example: {"replicas":1,"owner":"ab"}
//! example: {"replicas":9,"ratio":1.0,"block":1024,"owner":"abcde"}
//! invalid: {"replicas":0,"owner":"ab"}
//! invalid: {"replicas":10,"owner":"ab"}
//! invalid: {"replicas":1,"ratio":0,"owner":"ab"}
//! invalid: {"replicas":1,"block":100,"owner":"ab"}
//! invalid: {"replicas":1,"owner":"a"}
//! invalid: {"replicas":1,"owner":"abcdef"}
//! invalid: {"replicas":1,"owner":"AB"}

use super::*;

const NAME_PATTERN: &str = "^[a-z]+$";

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    #[structural(minimum = 1, maximum = 9)]
    replicas: u8,
    #[structural(exclusive_minimum = 0.0, maximum = 1.0)]
    ratio: Option<f64>,
    #[structural(multiple_of = 512)]
    block: Option<u32>,
    #[structural(min_length = 2)]
    owner: OwnerName,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[structural(max_length = 5, pattern = NAME_PATTERN)]
struct OwnerName(String);
