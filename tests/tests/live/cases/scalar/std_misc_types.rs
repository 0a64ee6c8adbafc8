//! `Result`, `Bound`, `RangeFrom`, `NonZeroI8`, `CString`, `Wrapping` and the `ipnet` types.
//! example: {"outcome":{"Ok":1},"upper":"Unbounded","from":{"start":null},"step":-1,"text":[65],"wrapped":255,"net":"10.0.0.0/8","v4":"10.0.0.1/32"}
//! example: {"outcome":{"Err":"no"},"upper":{"Excluded":3},"from":{"start":1},"step":1,"text":[],"wrapped":0,"net":"fd00::/8","v4":"0.0.0.0/0"}

use super::*;
use std::num::{NonZeroI8, Wrapping};
use std::ops::{Bound, RangeFrom};

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    outcome: Result<u8, String>,
    upper: Bound<u8>,
    from: RangeFrom<Option<u8>>,
    step: NonZeroI8,
    text: std::ffi::CString,
    wrapped: Wrapping<u8>,
    net: ipnet::IpNet,
    v4: ipnet::Ipv4Net,
}
