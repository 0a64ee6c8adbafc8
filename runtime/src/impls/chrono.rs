use crate::patterns::calendar::{
    CLOCK, DATE_FOR_ANY_OFFSET, HOUR, LEAP_YEAR, MINUTE_OR_SECOND, MULTIPLE_OF_4, OFFSET,
    OFFSET_MAGNITUDE, UP_TO_FRACTION, YEAR, YEAR_0_AFTER_FIRST_DAY,
};
use chrono::{DateTime, Month, NaiveDate, NaiveDateTime, NaiveTime, TimeZone, Weekday};

/// An optional fraction of any length. chrono truncates it to nine digits.
const FRACTION: &str = r"(\.[0-9]+)?";

/// An RFC 3339 timestamp. On 0000-01-01 and 9999-12-31, it accepts only the offsets that keep the
/// UTC year within 0000 to 9999.
const INSTANT: &str = anchored!(alternation!(
    concat_pattern!(
        alternation!(DATE_FOR_ANY_OFFSET, "9999-12-(29|30)"),
        "T",
        CLOCK,
        FRACTION,
        OFFSET
    ),
    concat_pattern!("0000-01-01T", CLOCK, FRACTION, r"(Z|\+00:00|-", HOUR, MINUTE_OR_SECOND, ")"),
    concat_pattern!("9999-12-31T", CLOCK, FRACTION, r"(Z|-00:00|\+", HOUR, MINUTE_OR_SECOND, ")"),
));

const UP_TO_OFFSET: &str = concat_pattern!(UP_TO_FRACTION, r"(\.\d+)?");
/// The prefix of any date other than 0000-01-01, and of any date other than 9999-12-31.
const AFTER_FIRST_DAY: &str = alternation!(r"\d*[1-9]", YEAR_0_AFTER_FIRST_DAY);
const BEFORE_LAST_DAY: &str = alternation!(r"\d*[0-8]", "9+-(0|1[01]|..-(.[^1]|[^3]))");

/// A pattern that, together with the format `date-time`, accepts the same strings as [`INSTANT`].
const INSTANT_WITH_FORMAT: &str = anchored!(alternation!(
    concat_pattern!(
        alternation!(
            concat_pattern!(AFTER_FIRST_DAY, UP_TO_OFFSET, r"\+"),
            concat_pattern!(BEFORE_LAST_DAY, UP_TO_OFFSET, "-")
        ),
        OFFSET_MAGNITUDE,
    ),
    concat_pattern!(UP_TO_OFFSET, "(Z|[+-]00:00)"),
));

/// The sign and leading digits of a year within ±259999. The last four digits determine whether it
/// is a leap year.
const TEN_THOUSANDS: &str = "([+-](1?[0-9]|2[0-5])?)?";
/// chrono's year range, -262143 to +262142.
const ANY_YEAR: &str = alternation!(
    concat_pattern!(TEN_THOUSANDS, YEAR),
    "[+-]26([01][0-9]{3}|20[0-9]{2}|21([0-3][0-9]|4[0-2]))",
    "-262143"
);
const ANY_LEAP_YEAR: &str = alternation!(
    concat_pattern!(TEN_THOUSANDS, LEAP_YEAR),
    concat_pattern!(
        "[+-]26(([01][0-9]|20)",
        MULTIPLE_OF_4,
        "|(0[048]|1[26]|20)00|21(0[48]|[13][26]|2[048]|40))"
    ),
);

const HOUR_AND_MINUTE: &str = concat_pattern!("([01]?[0-9]|2[0-3])", MINUTE_OR_SECOND);
/// The seconds and their fraction. 60 is a leap second.
const SECOND: &str = concat_pattern!("(", MINUTE_OR_SECOND, "|:60)", FRACTION);

/// The letter `s` in either case. Under `(?i)`, a plain `s` would also match `ſ` (U+017F).
const LETTER_S: &str = "(?-i:[Ss])";
const WEEKDAY: &str = concat_pattern!(
    "(?i:(mon|fri|",
    LETTER_S,
    "un)(day)?|tue(",
    LETTER_S,
    "day)?|wed(ne",
    LETTER_S,
    "day)?|thu(r",
    LETTER_S,
    "day)?|",
    LETTER_S,
    "at(urday)?)"
);
const MONTH: &str = concat_pattern!(
    "(?i:jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|",
    concat_pattern!(
        "aug(u",
        LETTER_S,
        "t)?|",
        LETTER_S,
        "ep(tember)?|oct(ober)?|nov(ember)?|dec(ember)?)"
    ),
);

const DATE_TIME: &str =
    anchored!(date_pattern!(ANY_YEAR, ANY_LEAP_YEAR), "T", HOUR_AND_MINUTE, SECOND);

// The naive times have no zone, so they are not the API server's `date-time`.
impl_shapes! {
    #[Zone: TimeZone] DateTime<Zone> =>
        instant_shape!(string_shape!(
            "DateTime",
            Timestamp(Nanosecond),
            formats: ["date-time"],
            pattern: INSTANT,
            pattern_with_format: INSTANT_WITH_FORMAT,
            max_length: 35
        ));
    NaiveDate => date_shape!("NaiveDate");
    NaiveDateTime => instant_shape!(string_shape!("NaiveDateTime", Several, pattern: DATE_TIME));
    NaiveTime =>
        string_shape!("NaiveTime", Several, pattern: anchored!(HOUR_AND_MINUTE, "(", SECOND, ")?"));
    Weekday => string_shape!("Weekday", Several, pattern: anchored!(WEEKDAY));
    Month => string_shape!("Month", Several, pattern: anchored!(MONTH));
}
