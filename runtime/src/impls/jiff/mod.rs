//! Impls for the types of jiff 0.2 and 1, which have the same serialized form.

mod durations;

use crate::patterns::calendar::{
    HOUR, MINUTE_OR_SECOND, NANOSECONDS, NONZERO_LEAP_YEAR, NONZERO_YEAR, YEAR,
};

/// A four-digit year, or a negative year, which has six digits and is not zero.
const ANY_YEAR: &str = alternation!(YEAR, concat_pattern!("-00", NONZERO_YEAR));
const ANY_LEAP_YEAR: &str =
    alternation!(concat_pattern!("(-00)?(", NONZERO_LEAP_YEAR, ")"), "0000");

const TIME: &str =
    concat_pattern!(HOUR, MINUTE_OR_SECOND, "(", MINUTE_OR_SECOND, NANOSECONDS, "?)?");

/// A zoned timestamp, of which only the year and the bracketed zone are checked. Whether the zone
/// exists and has the given offset depends on the time zone database at deserialization.
const ZONED: &str = r"[+-]?[0-9]{4}.*\[.+\]";

const DATE_TIME: &str = anchored!(date_pattern!(ANY_YEAR, ANY_LEAP_YEAR), "([Tt ]", TIME, ")?");

/// Implements `StructuralSchema` for the types of the crate `$jiff`. Only `Timestamp` and
/// `civil::Date` have a `format`, because the API server's `date-time` requires an offset, and
/// allows nothing after the offset.
macro_rules! impl_jiff_shapes {
    ($jiff:ident, $zoned:ident, $zoned_name:literal) => {
        impl_shapes! {
            $jiff::Timestamp => timestamp_shape!("Timestamp", Nanosecond);
            $jiff::civil::Date => date_shape!("Date");
            $jiff::civil::DateTime =>
                instant_shape!(string_shape!("civil::DateTime", Several, pattern: DATE_TIME));
            $jiff::$zoned =>
                instant_shape!(string_shape!($zoned_name, Unchecked, pattern: anchored!(ZONED)));
            $jiff::civil::Time => string_shape!("civil::Time", Several, pattern: anchored!(TIME));
            $jiff::SignedDuration => string_shape!(
                "SignedDuration",
                Several,
                pattern: anchored!(durations::SIGNED_DURATION)
            );
            $jiff::Span => string_shape!("Span", Several, pattern: anchored!(durations::SPAN));
        }
    };
}

#[cfg(feature = "jiff")]
impl_jiff_shapes!(jiff, Zoned, "Zoned");
#[cfg(feature = "jiff-1")]
impl_jiff_shapes!(jiff_1, ZonedDateTime, "ZonedDateTime");
