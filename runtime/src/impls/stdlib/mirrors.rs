//! The standard library types that serde serializes as structs and enums. Each gets its schema from
//! a mirror type with the same JSON.
#![allow(dead_code, reason = "only the schemas of the mirror types are used")]

use crate::StructuralSchema;
use crate::shape::{Hint, Marker, Shape};
use std::{ops, time};

#[derive(StructuralSchema)]
#[structural(crate = crate)]
#[serde(deny_unknown_fields)]
struct Duration {
    secs: u64,
    // serde would carry a second or more of `nanos` into `secs`, and write back a different object.
    #[structural(maximum = 999_999_999)]
    nanos: u32,
}

#[derive(StructuralSchema)]
#[structural(crate = crate)]
#[serde(deny_unknown_fields)]
struct SystemTime {
    secs_since_epoch: u64,
    // A second or more would carry into `secs_since_epoch`, and could overflow that field.
    #[structural(maximum = 999_999_999)]
    nanos_since_epoch: u32,
}

#[derive(StructuralSchema)]
#[structural(crate = crate)]
#[serde(deny_unknown_fields)]
struct Range<T> {
    start: T,
    end: T,
}

#[derive(StructuralSchema)]
#[structural(crate = crate)]
#[serde(deny_unknown_fields)]
struct RangeFrom<T> {
    start: T,
}

#[derive(StructuralSchema)]
#[structural(crate = crate)]
#[serde(deny_unknown_fields)]
struct RangeTo<T> {
    end: T,
}

#[derive(StructuralSchema)]
#[structural(crate = crate)]
enum Bound<T> {
    Unbounded,
    Included(T),
    Excluded(T),
}

#[derive(StructuralSchema)]
#[structural(crate = crate)]
enum Result<T, E> {
    Ok(T),
    Err(E),
}

/// A range endpoint. serde's hand-written impl requires it even if `T` is an `Option`.
struct RangeEndpoint<T>(T);

impl_shapes! {
    time::SystemTime => Shape::Marked(SystemTime::SHAPE, &[Marker::Hint(Hint::Instant)]);
    #[T: StructuralSchema] RangeEndpoint<T> => Shape::Required(T::SHAPE);
}

impl_same_shape! {
    time::Duration => Duration;
    #[T: StructuralSchema] ops::Range<T> => Range<RangeEndpoint<T>>;
    #[T: StructuralSchema] ops::RangeInclusive<T> => Range<RangeEndpoint<T>>;
    #[T: StructuralSchema] ops::RangeFrom<T> => RangeFrom<RangeEndpoint<T>>;
    #[T: StructuralSchema] ops::RangeTo<T> => RangeTo<RangeEndpoint<T>>;
    #[T: StructuralSchema] ops::Bound<T> => Bound<T>;
    #[T: StructuralSchema, E: StructuralSchema] std::result::Result<T, E> => Result<T, E>;
}

// serde writes an `OsString` under its platform's name, and reads only its own platform's.
#[cfg(unix)]
mod os_strings {
    #[derive(crate::StructuralSchema)]
    #[structural(crate = crate)]
    enum OsString {
        Unix(Vec<u8>),
    }

    impl_same_shape! {
        std::ffi::OsString => OsString;
        std::ffi::OsStr => OsString;
    }
}
