//! `u128` and `i128`, whose range exceeds the integers that the API server stores exactly.
//! example: {"serial":1,"balance":-1}
//! example: {"serial":9007199254740993,"balance":9007199254740993}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    serial: u128,
    balance: i128,
}
