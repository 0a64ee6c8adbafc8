//! Unit variants mixed with newtype, tuple and struct variants, so the value is a string or an
//! object.
//! example: {"retention":"Forever"}
//! example: {"retention":"Discard"}
//! example: {"retention":{"Days":30}}
//! example: {"retention":{"Between":[3,10]}}
//! example: {"retention":{"Tiered":{"daily":7,"weekly":4}}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    retention: Retention,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
enum Retention {
    /// Retains data indefinitely.
    Forever,
    Discard,
    /// The retention period in days.
    Days(u32),
    Between(u8, u8),
    Tiered {
        daily: u16,
        weekly: Option<u16>,
    },
}
