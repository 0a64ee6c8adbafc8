//! The types of arrayvec, bigdecimal, bytes, either, rust_decimal, smallvec and smol_str.
//! example: {"code":"aé","pair":[1,2],"ratio":"1e-9","blob":[0,255],"side":{"Left":1},"price":"-1.50","tags":["a"],"ids":[1,2,3],"name":"b"}
//! invalid: {"code":"éé"}
//! invalid: {"pair":[1,2,3]}
//! invalid: {"blob":[256]}
//! invalid: {"side":{"Left":1,"Right":"a"}}
//! invalid: {"price":"79228162514264337593543950336"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    code: Option<arrayvec::ArrayString<3>>,
    pair: Option<arrayvec::ArrayVec<u8, 2>>,
    ratio: Option<bigdecimal::BigDecimal>,
    blob: Option<bytes::Bytes>,
    side: Option<either::Either<u8, String>>,
    price: Option<rust_decimal::Decimal>,
    tags: Option<smallvec::SmallVec<[smol_str::SmolStr; 2]>>,
    ids: Option<smallvec_2::SmallVec<u8, 2>>,
    name: Option<smol_str_0_2::SmolStr>,
}
