//! The standard library's numbers and strings.

use crate::shape::{Count, Float, Integer, Marker, Ref, Shape};
use std::ffi::{CStr, CString};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic;

macro_rules! impl_integer_shapes {
    ($($integer:ident: $min:expr, $max:expr;)*) => {impl_shapes! {$(
        $integer => Shape::Integer(&Integer {
            name: stringify!($integer),
            min: $min as i128,
            max: $max as i128,
            nonzero: false,
        });
        NonZero<$integer> => Shape::Integer(&Integer {
            name: concat!("NonZero<", stringify!($integer), ">"),
            min: $min as i128 + ($min == 0) as i128,
            max: $max as i128,
            nonzero: true,
        });
    )*}};
}

// A CRD must not depend on the platform that generated it, so the pointer-sized integers have 64
// bits.
impl_integer_shapes! {
    i8: i8::MIN, i8::MAX;
    i16: i16::MIN, i16::MAX;
    i32: i32::MIN, i32::MAX;
    i64: i64::MIN, i64::MAX;
    i128: i128::MIN, i128::MAX;
    isize: i64::MIN, i64::MAX;
    u8: 0, u8::MAX;
    u16: 0, u16::MAX;
    u32: 0, u32::MAX;
    u64: 0, u64::MAX;
    u128: 0, i128::MAX;
    usize: 0, u64::MAX;
}

impl_shapes! {
    () => Shape::Null;
    bool => Shape::Boolean;
    f32 => Shape::Float(&Float::F32);
    f64 => Shape::Float(&Float { name: "f64", format: Some("double") });
    char => Shape::Marked(
        Ref::new(&string_shape!("char")),
        &[Marker::Count(Count::MIN_LENGTH, 1), Marker::Count(Count::MAX_LENGTH, 1)]
    );
    str => string_shape!("str");
    String => string_shape!("String");
    Path => string_shape!("Path");
    PathBuf => string_shape!("PathBuf");
}

impl_same_shape! {
    CStr => [NonZero<u8>];
    CString => [NonZero<u8>];
    atomic::AtomicBool => bool;
    atomic::AtomicI8 => i8;
    atomic::AtomicI16 => i16;
    atomic::AtomicI32 => i32;
    atomic::AtomicIsize => isize;
    atomic::AtomicU8 => u8;
    atomic::AtomicU16 => u16;
    atomic::AtomicU32 => u32;
    atomic::AtomicUsize => usize;
}

#[cfg(target_has_atomic = "64")]
impl_same_shape! {
    atomic::AtomicI64 => i64;
    atomic::AtomicU64 => u64;
}
