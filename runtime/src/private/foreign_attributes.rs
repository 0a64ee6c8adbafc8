//! Runtime support for the translated attributes of other crates.

use crate::StructuralSchema;
use crate::shape::cursor::ShapeCursor;
use crate::shape::{Count, CountUnit, Ref, Shape};
use std::marker::PhantomData;

/// The pattern for `ip`.
pub const IP_PATTERN: &str = anchored!(crate::patterns::net::IP);

/// The `Count` kinds that `length` translates to, for the value that is nested `DEPTH` containers
/// deep in `T`. rustc evaluates these constants once for each type.
pub struct LengthOf<T: ?Sized, const DEPTH: u16>(PhantomData<T>);

impl<T: StructuralSchema + ?Sized, const DEPTH: u16> LengthOf<T, DEPTH> {
    pub const MIN: Count = Count { upper: false, ..Self::MAX };
    pub const MAX: Count = Count { upper: true, unit: select_length_unit(T::SHAPE, DEPTH) };
}

const fn select_length_unit(mut shape: Ref, mut depth: u16) -> CountUnit {
    loop {
        (shape, depth) = match (ShapeCursor::new(shape).unwrap_shape().body, depth) {
            (Shape::List(..), 0) => return CountUnit::Items,
            (Shape::Map { .. }, 0) => return CountUnit::Properties,
            (Shape::List(inner, _) | Shape::Map { value: inner, .. }, _) => (*inner, depth - 1),
            _ => return CountUnit::Characters,
        };
    }
}

/// Returns a pattern that matches `substring` literally, for the attribute `contains`.
pub fn escape_pattern(substring: &str) -> String {
    let escape =
        |symbol| r"\.+*?()|[]{}^$#&-~".contains(symbol).then_some('\\').into_iter().chain([symbol]);
    substring.chars().flat_map(escape).collect()
}
