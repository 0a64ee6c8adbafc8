//! Pattern tests for jiff types. `main.rs` includes this module once for each jiff release.

use super::Zoned;
use super::jiff::tz::{Offset, TimeZone, offset};
use super::jiff::{SignedDuration, Span, Timestamp, civil};
use crate::pattern_test::{PatternTest, generate_number};
use crate::times::{add_jiff_instant_cases, generate_dates};
use rand::RngExt;
use rand::rngs::StdRng;

pub const YEAR_0: Timestamp = Timestamp::constant(-62_167_219_200, 0);
const VALID_DURATIONS: &[&str] = &[
    "5m",
    "PT5M",
    "PT90M",
    "PT1H05M",
    "PT1.5H",
    "1h30m",
    "1h 30m",
    "-1.5h",
    "1m30.5s",
    "250ms",
    "2 hours, 30 minutes",
    "01:30:00",
    "99999999h 9999999999m 99999999999s 99999999999999ms 99999999999999999us 999999999999999999ns",
];
const INVALID_DURATIONS: &[&str] =
    &["", "-", "5", "P", "PT", "P1DT", " 5m", "30m 1h", "1.5h 30m", "PT1.5H30M", "1h,30m"];

/// The maximum value of each `Span` unit, from years to nanoseconds.
const SPAN_LIMITS: [i64; 10] = [
    19_998,
    239_976,
    1_043_497,
    7_304_484,
    175_307_616,
    10_518_456_960,
    631_107_417_600,
    631_107_417_600_000,
    631_107_417_600_000_000,
    i64::MAX,
];

pub fn build_time_tests() -> Vec<PatternTest> {
    let last_hours = (27..=31)
        .flat_map(|day| (0..25).map(move |hour| format!("9999-12-{day}T{hour:02}:00:00Z")));
    let generate_civil_time = |rng: &mut StdRng| Offset::UTC.to_datetime(generate_timestamp(rng));
    vec![
        add_jiff_instant_cases(PatternTest::new([YEAR_0, Timestamp::MAX], generate_timestamp))
            .compare_with_parser(generate_dates().map(|day| day + "T00:00:00Z"))
            .compare_with_parser(last_hours),
        PatternTest::new([civil::Date::ZERO, civil::Date::MAX], |rng| {
            generate_civil_time(rng).date()
        })
        .with_key_pattern::<civil::Date>()
        .compare_with_parser(generate_dates()),
        PatternTest::new([civil::DateTime::MIN, civil::DateTime::MAX], generate_civil_time)
            .expect_accepted(&["2024-01-01", "2024-01-01 09:30", "2024-01-01T09:30:00.5"])
            .expect_rejected(&["2024-01-01T00:00:00Z"])
            .compare_with_parser(generate_dates().flat_map(|day| [format!("-00{day}"), day])),
        PatternTest::new([civil::Time::MIN, civil::Time::MAX], |rng| {
            generate_civil_time(rng).time()
        })
        .expect_accepted(&["23:00"])
        .expect_rejected(&["24:00", "9:30"]),
        PatternTest::new(
            [Timestamp::MIN, Timestamp::MAX].map(|time| Zoned::new(time, TimeZone::UTC)),
            |rng| {
                Zoned::new(
                    generate_timestamp(rng),
                    TimeZone::fixed(offset(rng.random_range(-25..=25))),
                )
            },
        )
        .expect_accepted(&["2024-01-01 09:30[Europe/Paris]"])
        .expect_rejected(&["2024-01-01T00:00:00Z"])
        .skip_parser_comparison(),
    ]
}

pub fn generate_timestamp(rng: &mut StdRng) -> Timestamp {
    let second = rng.random_range(YEAR_0.as_second()..=Timestamp::MAX.as_second());
    Timestamp::new(second, generate_number(rng, 999_999_999) as i32).unwrap()
}

pub fn build_duration_tests() -> Vec<PatternTest> {
    let single_unit_limits = (0..10).map(|selected_unit| {
        build_span(std::array::from_fn(
            |unit| if unit == selected_unit { SPAN_LIMITS[unit] } else { 0 },
        ))
    });
    vec![
        PatternTest::new(
            [SignedDuration::MIN, SignedDuration::ZERO, SignedDuration::MAX],
            generate_duration,
        )
        .expect_accepted(VALID_DURATIONS)
        .expect_accepted(&["PT999999999999999H999999999999999M999999999999999.999999999S"])
        .expect_rejected(INVALID_DURATIONS)
        .expect_rejected(&["1d", "P1D", "PT2562047788015215H30M8S", "PT2562047788015216H"]),
        PatternTest::new(
            single_unit_limits.chain([Span::new(), build_span(SPAN_LIMITS).nanoseconds(0)]),
            |rng| {
                let units = SPAN_LIMITS.map(|limit| {
                    if rng.random() { 0 } else { generate_number(rng, limit as u64) as i64 }
                });
                if rng.random() { build_span(units) } else { -build_span(units) }
            },
        )
        .expect_accepted(VALID_DURATIONS)
        .expect_accepted(&[
            "30d",
            "P1Y2M3W4D",
            "1 year, 2 months",
            "1w 2d 3h",
            "PT175307616H10518456960.999999999M",
        ])
        .expect_rejected(INVALID_DURATIONS)
        .expect_rejected(&["1.5d", "P19999Y", "20000y"]),
    ]
}

fn generate_duration(rng: &mut StdRng) -> SignedDuration {
    let length = SignedDuration::new(
        generate_number(rng, i64::MAX as u64) as i64,
        generate_number(rng, 999_999_999) as i32,
    );
    if rng.random() { length } else { -length }
}

fn build_span(
    [years, months, weeks, days, hours, minutes, seconds, milli, micro, nano]: [i64; 10],
) -> Span {
    let date = Span::new().years(years).months(months).weeks(weeks).days(days);
    date.hours(hours)
        .minutes(minutes)
        .seconds(seconds)
        .milliseconds(milli)
        .microseconds(micro)
        .nanoseconds(nano)
}
