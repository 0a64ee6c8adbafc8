//! The types in `crate::formats`. Each pattern limits the digits and the number of parts, so that
//! the sum cannot overflow, and has a second alternative for the long durations that serde writes.

use crate::formats::{GoDuration, HumanDuration};

const GO_PARTS: &str = r"(([0-9]{1,14}(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h)){1,8}";
/// A number of seconds up to `u64::MAX - 1024`. kube parses seconds as an `f64`, and a greater
/// number rounds to 2^64.
const GO_SECONDS: &str = concat_pattern!(numbers_up_to!(u64::MAX - 1024), r"(\.[0-9]{1,9})?s");

/// An optional fraction and a unit. humantime accepts a fraction only if it equals an integral
/// number of nanoseconds, or of seconds for hours and larger units.
const HUMAN_UNIT: &str = alternation!(
    " ?(ns|nsec|nanos|M|months?)",
    r"(\.[0-9]{1,3})? ?(us|µs|usec|ms|msec|millis|s|secs?|seconds?|m|mins?|minutes?)",
    r"(\.[0-9]{1,2})? ?(h|hrs?|hours?|d|days?|w|wks?|weeks?|y|yrs?|years?)",
);
const HUMAN_PARTS: &str = concat_pattern!(" ?([0-9]{1,10}", HUMAN_UNIT, " ?){1,16}");

// `Duration::MAX` is 584542046090years 7months 15days 17h 5m 3s 999ms 999us 999ns. Each `UP_TO_*`
// constant matches the durations up to that maximum, down to the unit in its name.
const LAST_YEAR: &str = "584542046090years";
const UP_TO_MONTHS: &str = alternation!(
    concat_pattern!(numbers_up_to!(584_542_046_089u64), "years( ([0-9]|1[01])months?)?"),
    concat_pattern!(LAST_YEAR, "( [0-6]months?)?"),
);
const UP_TO_DAYS: &str = alternation!(
    concat_pattern!(UP_TO_MONTHS, "( ([12]?[0-9]|30)days?)?"),
    concat_pattern!(LAST_YEAR, " 7months( ([0-9]|1[0-4])days?)?"),
);
const UP_TO_HOURS: &str = alternation!(
    concat_pattern!(UP_TO_DAYS, "( (1?[0-9]|2[0-3])h)?"),
    concat_pattern!(LAST_YEAR, " 7months 15days( ([0-9]|1[0-6])h)?"),
);
const UP_TO_MINUTES: &str = alternation!(
    concat_pattern!(UP_TO_HOURS, "( [1-5]?[0-9]m)?"),
    concat_pattern!(LAST_YEAR, " 7months 15days 17h( [0-4]m)?"),
);
const UP_TO_SECONDS: &str = alternation!(
    concat_pattern!(UP_TO_MINUTES, "( [1-5]?[0-9]s)?"),
    concat_pattern!(LAST_YEAR, " 7months 15days 17h 5m( [0-3]s)?"),
);
const HUMAN_YEARS: &str =
    concat_pattern!(UP_TO_SECONDS, "( [0-9]{1,3}ms)?( [0-9]{1,3}[uµ]s)?( [0-9]{1,3}ns)?");

impl_shapes! {
    GoDuration => string_shape!(
        "GoDuration",
        Several,
        pattern: anchored!("[+-]?", alternation!("0", GO_PARTS, GO_SECONDS))
    );
    HumanDuration => string_shape!(
        "HumanDuration",
        Several,
        pattern: anchored!(alternation!("0", HUMAN_PARTS, HUMAN_YEARS))
    );
}
