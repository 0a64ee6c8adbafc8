//! jiff serializes a duration in ISO 8601 (`PT1H30M`), and also parses its "friendly" format
//! (`1h 30m`). The API server's `duration` format is Go's, and matches neither.
//!
//! Each unit is optional, so a preceding `\b` or `\B` requires at least one unit.

use crate::patterns::calendar::{MINUTE_OR_SECOND, NANOSECONDS};

/// Matches an optional `$number` followed by the unit `$label`.
macro_rules! optional_unit {
    ($number:expr, $label:expr) => {
        concat_pattern!("(", $number, $label, ")?")
    };
}

/// Like `optional_unit`, but also accepts a fraction if the unit ends the string.
macro_rules! fractional_unit {
    ($number:expr, $label:expr) => {
        optional_unit!($number, alternation!($label, concat_pattern!(NANOSECONDS, $label, "$")))
    };
}

/// Matches a number of up to `$digits` digits in the friendly format. jiff never serializes that
/// format, so any digit count that cannot overflow is sufficient.
macro_rules! friendly_number {
    ($digits:literal) => {
        concat!("(,? )?[0-9]{1,", $digits, "}")
    };
}

const FRIENDLY_DATE: &str = concat_pattern!(
    optional_unit!(friendly_number!(4), " ?y(ears?|rs?)?"),
    optional_unit!(friendly_number!(5), " ?mo(nth)?s?"),
    optional_unit!(friendly_number!(6), " ?w(eeks?|ks?)?"),
    optional_unit!(friendly_number!(6), " ?d(ays?)?"),
);
const FRIENDLY_TIME: &str = concat_pattern!(
    fractional_unit!(friendly_number!(8), " ?h(ours?|rs?)?"),
    fractional_unit!(friendly_number!(10), " ?m(in(ute)?s?)?"),
    fractional_unit!(friendly_number!(11), " ?s(ec(ond)?s?)?"),
    fractional_unit!(friendly_number!(14), " ?ms"),
    optional_unit!(friendly_number!(17), " ?us"),
    optional_unit!(friendly_number!(18), " ?ns"),
);
const CLOCK_FORMAT: &str =
    concat_pattern!("[0-9]{1,8}(", MINUTE_OR_SECOND, "){2}", NANOSECONDS, "?");

const SECONDS: &str = concat_pattern!(NANOSECONDS, "?S");

/// A `Span` in ISO 8601, without its sign. Each unit has its own maximum.
const ISO_SPAN: &str = concat_pattern!(
    r"P\B",
    optional_unit!(concat_pattern!("0?", numbers_up_to!(19_998)), "Y"),
    optional_unit!(concat_pattern!("0?", numbers_up_to!(239_976)), "M"),
    optional_unit!(concat_pattern!("0?", numbers_up_to!(1_043_497)), "W"),
    optional_unit!(concat_pattern!("0?", numbers_up_to!(7_304_484)), "D"),
    r"(T\B",
    fractional_unit!(concat_pattern!("0?", numbers_up_to!(175_307_616)), "H"),
    fractional_unit!(concat_pattern!("0?", numbers_up_to!(10_518_456_960u64)), "M"),
    // The smaller units are written as part of the seconds, so this is the sum of four limits.
    optional_unit!(concat_pattern!("0?", numbers_up_to!(1_902_545_624_835u64)), SECONDS),
    ")?",
);

/// A number of at most 15 digits, so that the sum of hours, minutes and seconds fits a
/// `SignedDuration`.
const SAFE_NUMBER: &str = "[0-9]{1,15}";
const ISO_DURATION: &str = concat_pattern!(
    r"PT\B",
    fractional_unit!(SAFE_NUMBER, "H"),
    fractional_unit!(SAFE_NUMBER, "M"),
    optional_unit!(SAFE_NUMBER, SECONDS)
);

const BELOW_60: &str = "[1-5]?[0-9]";
/// The durations beyond `ISO_DURATION`, up to `i64::MAX` seconds, as jiff serializes them.
const LONG_DURATION: &str = alternation!(
    concat_pattern!(
        "PT",
        numbers_up_to!(i64::MAX / 3600 - 1),
        "H",
        optional_unit!(BELOW_60, "M"),
        optional_unit!(BELOW_60, SECONDS)
    ),
    concat_pattern!(
        LAST_HOUR,
        alternation!(
            concat_pattern!(optional_unit!("[12]?[0-9]", "M"), optional_unit!(BELOW_60, SECONDS)),
            concat_pattern!("30M", optional_unit!("[0-7]", SECONDS))
        )
    ),
);
const LAST_HOUR: &str = "PT2562047788015215H";
/// `i64::MIN` seconds, whose magnitude is `i64::MAX + 1`.
const MIN_DURATION: &str = concat_pattern!("-", LAST_HOUR, "30M8", SECONDS);

const SIGN: &str = "[+-]?";
pub const SIGNED_DURATION: &str = alternation!(
    concat_pattern!(
        SIGN,
        alternation!(
            ISO_DURATION,
            concat_pattern!(r"\b", FRIENDLY_TIME),
            CLOCK_FORMAT,
            LONG_DURATION
        )
    ),
    MIN_DURATION
);
pub const SPAN: &str = concat_pattern!(
    SIGN,
    alternation!(ISO_SPAN, concat_pattern!(r"\b", FRIENDLY_DATE, FRIENDLY_TIME), CLOCK_FORMAT)
);
