//! Pattern tests for dates and times. For the formats `date` and `date-time`, the server accepts
//! only the years 0 to 9999, and no leap seconds.

use crate::jiff_0_2::{self, generate_timestamp};
use crate::pattern_test::{PatternTest, generate_number};
use chrono::{DateTime, FixedOffset, Month, NaiveDate, NaiveDateTime, NaiveTime, Utc, Weekday};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{MicroTime, Time};
use rand::RngExt;
use rand::rngs::StdRng;

const VALID_INSTANTS: &[&str] = &[
    "2024-02-29T01:00:00+01:00",
    "2024-12-31T23:59:59.5-23:59",
    "2024-01-01T00:00:00-00:00",
    "0000-01-02T00:00:00+23:59",
    "9999-12-28T23:59:59-23:59",
];
const INVALID_INSTANTS: &[&str] = &[
    "2023-02-29T00:00:00Z",
    "0000-01-01T00:00:00+00:01",
    "9999-12-31T23:59:59-00:01",
    "2024-01-01T00:00:00+99:00",
    "2024-01-01T24:00:00Z",
    "2024-01-01t00:00:00Z",
    "2024-01-01T00:00:00z",
    "2024-01-01T00:00:00x5Z",
    "2024-01-01T00:00:00ZT",
];
const INSTANTS_OUTSIDE_JIFF_RANGE: &[&str] = &[
    "9999-12-31T23:59:59Z",
    "9999-12-30T22:00:01Z",
    "9999-12-29T23:59:59-23:59",
    "2024-01-01T00:00:00.1234567891Z",
];

pub fn build_date_time_tests() -> Vec<PatternTest> {
    [
        build_chrono_tests(),
        build_kubernetes_tests(),
        jiff_0_2::build_time_tests(),
        crate::jiff_1::build_time_tests(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn build_chrono_tests() -> Vec<PatternTest> {
    let leap_second = NaiveTime::from_hms_nano_opt(23, 59, 59, 1_999_999_999).unwrap();
    let last_day = NaiveDate::from_ymd_opt(9999, 12, 31).unwrap();
    let far_years =
        (-262_200..-259_500).chain(-10_500..-9_500).chain(-500..0).chain(259_500..262_200);
    vec![
        PatternTest::new(
            [DateTime::<Utc>::UNIX_EPOCH, last_day.and_hms_opt(23, 59, 59).unwrap().and_utc()],
            generate_instant,
        )
        .expect_accepted(VALID_INSTANTS)
        .expect_accepted(&["9999-12-31T23:59:59.123456789012+23:59"])
        .expect_rejected(INVALID_INSTANTS)
        .with_key_pattern::<DateTime<Utc>>(),
        PatternTest::new([], |rng| {
            let offset = FixedOffset::east_opt(60 * rng.random_range(-1439..=1439)).unwrap();
            generate_instant(rng).naive_utc().and_local_timezone(offset).unwrap()
        })
        .with_key_pattern::<DateTime<FixedOffset>>(),
        PatternTest::new([last_day], |rng| generate_instant(rng).date_naive())
            .with_key_pattern::<NaiveDate>()
            .compare_with_parser(generate_dates()),
        PatternTest::new(
            [NaiveDateTime::MIN, NaiveDateTime::MAX, last_day.and_time(leap_second)],
            |rng| {
                let days =
                    generate_number(rng, 95_000_000) as i32 * if rng.random() { 1 } else { -1 };
                NaiveDate::from_num_days_from_ce_opt(days)
                    .unwrap()
                    .and_time(generate_instant(rng).time())
            },
        )
        .expect_accepted(&["2024-01-01T9:30:00"])
        .expect_rejected(&["2024-01-01T09:30", "12024-01-01T00:00:00"])
        .compare_with_parser(generate_dates().map(|day| day + "T00:00:00"))
        .compare_with_parser(
            far_years.flat_map(|year| [28, 29].map(|day| format!("{year:+05}-02-{day}T00:00:00"))),
        ),
        PatternTest::new([NaiveTime::MIN, leap_second], |rng| generate_instant(rng).time())
            .expect_accepted(&["23:00", "9:30", "12:00:00.5"])
            .expect_rejected(&["24:00", "12:60", "12:00:61"]),
        PatternTest::new([], |rng| Weekday::try_from(rng.random_range(0..7u8)).unwrap())
            .expect_accepted(&[
                "monday",
                "TUESDAY",
                "Wednesday",
                "thursday",
                "friday",
                "saturday",
                "SUN",
            ])
            .expect_rejected(&["tues", "ſun"]),
        PatternTest::new([], |rng| Month::try_from(rng.random_range(1..=12u8)).unwrap())
            .expect_accepted(&["jan", "AUGUST", "sep"])
            .expect_rejected(&["sept", "auguſt"]),
    ]
}

fn build_kubernetes_tests() -> Vec<PatternTest> {
    let boundary_values = [jiff_0_2::YEAR_0, jiff::Timestamp::MAX];
    vec![
        add_jiff_instant_cases(PatternTest::new(boundary_values.map(Time), |rng| {
            Time(generate_timestamp(rng))
        })),
        add_jiff_instant_cases(PatternTest::new(boundary_values.map(MicroTime), |rng| {
            MicroTime(generate_timestamp(rng))
        })),
    ]
}

pub fn add_jiff_instant_cases(pattern_test: PatternTest) -> PatternTest {
    pattern_test
        .with_key_pattern::<Time>()
        .expect_accepted(VALID_INSTANTS)
        .expect_rejected(INVALID_INSTANTS)
        .expect_rejected(INSTANTS_OUTSIDE_JIFF_RANGE)
}

/// Generates February 29 of the years 0 to 9999, and the months 0 to 13 with the days 0 to 32 of
/// three years.
pub fn generate_dates() -> impl Iterator<Item = String> {
    let generate_year_dates = |year| {
        (0..14)
            .flat_map(move |month| (0..33).map(move |day| format!("{year:04}-{month:02}-{day:02}")))
    };
    (0..10_000)
        .map(|year| format!("{year:04}-02-29"))
        .chain([0, 2023, 9998].into_iter().flat_map(generate_year_dates))
}

fn generate_instant(rng: &mut StdRng) -> DateTime<Utc> {
    let (second, nanosecond) =
        (generate_timestamp(rng).as_second(), generate_number(rng, 999_999_999) as u32);
    DateTime::from_timestamp(second, nanosecond).unwrap()
}
