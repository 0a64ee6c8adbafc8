//! The parts of dates and times that chrono, jiff and Kubernetes share.

/// The days that every year has, from 2 January to 28 December. The caller adds the parentheses.
const INNER_DAY: &str = concat!(
    "01-(0[2-9]|[12][0-9]|3[01])|(0[2-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|",
    "(0[3-9]|1[01])-(29|30)|(0[3578]|10)-31",
);
/// Any month and day except 29 February.
pub const COMMON_DAY: &str =
    "((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)";

/// The multiples of 4 from 04 to 96.
pub const MULTIPLE_OF_4: &str = "(0[48]|[2468][048]|[13579][26])";
pub const YEAR: &str = "[0-9]{4}";
/// The leap years other than 0000. The caller adds the parentheses.
pub const NONZERO_LEAP_YEAR: &str =
    concat_pattern!("[0-9]{2}", MULTIPLE_OF_4, "|", MULTIPLE_OF_4, "00");
pub const LEAP_YEAR: &str = alternation!(NONZERO_LEAP_YEAR, "0000");

/// Matches the valid dates in `$year`, and 29 February in `$leap_year`.
macro_rules! date_pattern {
    ($year:expr, $leap_year:expr) => {
        alternation!(
            concat_pattern!($year, "-", crate::patterns::calendar::COMMON_DAY),
            concat_pattern!($leap_year, "-02-29")
        )
    };
}

pub const DATE: &str = date_pattern!(YEAR, LEAP_YEAR);

pub const HOUR: &str = "([01][0-9]|2[0-3])";
/// A colon, followed by minutes or seconds.
pub const MINUTE_OR_SECOND: &str = ":[0-5][0-9]";
pub const CLOCK: &str = concat_pattern!(HOUR, "(", MINUTE_OR_SECOND, "){2}");
/// A fraction of a second. jiff parses at most nine digits.
pub const NANOSECONDS: &str = r"(\.[0-9]{1,9})";
/// A UTC offset or `Z`. It excludes a lower-case `z`, which the format `date-time` accepts but CEL
/// cannot parse.
pub const OFFSET: &str = concat_pattern!("(Z|[+-]", HOUR, MINUTE_OR_SECOND, ")");

pub const NONZERO_YEAR: &str = "([1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])";
const YEAR_BEFORE_9999: &str = "([0-8][0-9]{3}|9[0-8][0-9]{2}|99[0-8][0-9]|999[0-8])";

/// All dates except the first of the year 0000 and the last three of 9999. On those, an offset can
/// produce a time that the API server does not store, or that is after jiff's maximum,
/// 9999-12-30T22:00:00Z.
pub const DATE_FOR_ANY_OFFSET: &str = alternation!(
    concat_pattern!(YEAR, "-(", INNER_DAY, ")"),
    concat_pattern!(NONZERO_YEAR, "-01-01"),
    concat_pattern!(YEAR_BEFORE_9999, "-12-(29|3[01])"),
    concat_pattern!(LEAP_YEAR, "-02-29"),
);
const LAST_TWO_DAYS: &str = concat_pattern!(
    "9999-12-(29T",
    CLOCK,
    "|30T(([01][0-9]|2[01])(",
    MINUTE_OR_SECOND,
    "){2}|22:00:00))"
);

/// jiff's `Timestamp`, which k8s-openapi's `Time` and `MicroTime` wrap.
pub const TIMESTAMP: &str = anchored!(alternation!(
    concat_pattern!(DATE_FOR_ANY_OFFSET, "T", CLOCK, NANOSECONDS, "?", OFFSET),
    concat_pattern!(
        alternation!(concat_pattern!("0000-01-01T", CLOCK), LAST_TWO_DAYS),
        NANOSECONDS,
        "?Z"
    ),
));

// The patterns below are only used together with the format `date` or `date-time`. The format
// checks the calendar, the clock and the position of each digit, so `.` and `\d` stand for
// characters that the format has validated.

pub const DATE_WITH_FORMAT: &str = r"^\d{4}-\d\d-\d\d$";
/// The prefix of a date in the year 0000 other than 0000-01-01.
pub const YEAR_0_AFTER_FIRST_DAY: &str = "0+-(.[^1]|1|..-(.[^1]|[^0]))";
/// The remainder of a date after its prefix, and the time up to the fraction.
pub const UP_TO_FRACTION: &str = r"[\d-]*T.{8}";
/// Matches the `HH:MM` of a UTC offset, without its sign.
pub const OFFSET_MAGNITUDE: &str = "([01].|2[0-3]):[0-5].";

/// The prefix of a date in [`DATE_FOR_ANY_OFFSET`]. The first alternative is any year other than
/// 0000 and 9999.
const PREFIX_FOR_ANY_OFFSET: &str =
    alternation!(r"\d*([1-8]|09|90)", YEAR_0_AFTER_FIRST_DAY, "9+-(0|1[01]|..-([01]|2[0-8]))");
/// A UTC date and time, of any year and month, whose day and time are at most those of jiff's
/// maximum.
const UP_TO_LAST_SECOND: &str = ".{8}([0-2].T.{8}|30T([01].{7}|2[01].{6}|22:00:00))";
const SHORT_NANOSECONDS: &str = r"(\.\d{1,9})?";

/// A pattern that, together with the format `date-time`, accepts the same strings as [`TIMESTAMP`].
pub const TIMESTAMP_WITH_FORMAT: &str = anchored!(alternation!(
    concat_pattern!(
        PREFIX_FOR_ANY_OFFSET,
        UP_TO_FRACTION,
        SHORT_NANOSECONDS,
        "(Z|[+-]",
        OFFSET_MAGNITUDE,
        ")"
    ),
    concat_pattern!(UP_TO_LAST_SECOND, SHORT_NANOSECONDS, "Z"),
));
