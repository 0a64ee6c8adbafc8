//! Every integer type up to 64 bits, with examples at the type's limits within the `int64` range.
//! example: {"weight":0,"port":0,"uid":0,"bytes":0,"slots":0,"nice":-128,"offset":-32768,"priority":-2147483648,"skew":-9223372036854775808,"delta":-1}
//! example: {"weight":255,"port":65535,"uid":4294967295,"bytes":9223372036854775807,"slots":4096,"nice":127,"offset":32767,"priority":2147483647,"skew":9223372036854775807,"delta":1}
//! example: {"weight":10,"port":8080,"uid":1000,"bytes":1048576,"slots":4,"nice":-5,"offset":60,"priority":100,"skew":3,"delta":0}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    weight: u8,
    port: u16,
    uid: u32,
    bytes: u64,
    slots: usize,
    nice: i8,
    offset: i16,
    priority: i32,
    skew: i64,
    delta: isize,
}
