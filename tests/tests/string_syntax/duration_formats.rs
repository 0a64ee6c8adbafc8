//! Tests the pattern of each type in `structural_schema::formats` against the corresponding parser.

use crate::pattern_test::{PatternTest, generate_number};
use rand::RngExt;
use rand::rngs::StdRng;
use serde::{Deserialize, Serialize};
use std::time::Duration;
use structural_schema::{StructuralSchema, formats};

#[derive(Serialize, Deserialize, StructuralSchema)]
struct GoDuration(#[structural(with = formats::GoDuration)] kube::core::Duration);

#[derive(Serialize, Deserialize, StructuralSchema)]
struct HumanDuration(
    #[serde(with = "humantime_serde")]
    #[structural(with = formats::HumanDuration)]
    Duration,
);

/// The maximum number of seconds in a generated `GoDuration`. kube cannot deserialize a greater
/// number that it serialized.
const MAX_GO_SECONDS: u64 = u64::MAX - 1024;

fn generate_duration(rng: &mut StdRng, max_seconds: u64) -> Duration {
    let seconds = if rng.random() { generate_number(rng, max_seconds) } else { 0 };
    Duration::new(seconds, generate_number(rng, 999_999_999) as u32)
}

pub fn build_format_tests() -> Vec<PatternTest> {
    let go_boundaries = [Duration::ZERO, Duration::new(MAX_GO_SECONDS, 999_999_999)];
    vec![
        PatternTest::new(go_boundaries.map(|duration| GoDuration(duration.into())), |rng| {
            GoDuration(generate_duration(rng, MAX_GO_SECONDS).into())
        })
        .expect_accepted(&[
            "0",
            "1h30m",
            "-1.5h",
            "+5m",
            ".5s",
            "300ms",
            "1µs",
            "1μs",
            "2562047h47m16.854775807s",
        ])
        .expect_rejected(&[
            "",
            "5",
            "7d",
            "5min",
            "1h 30m",
            "1h-5m",
            "s",
            "18446744073709551615s",
        ]),
        PatternTest::new([Duration::ZERO, Duration::MAX].map(HumanDuration), |rng| {
            HumanDuration(generate_duration(rng, u64::MAX))
        })
        .expect_accepted(&[
            "0",
            "7d",
            "5min",
            "1h 30m",
            "1h30m",
            "2 weeks",
            "1.5h",
            "0.125s",
            "3M",
            "30s 1year",
        ])
        .expect_rejected(&[
            "",
            "5",
            "-1s",
            "1.5ns",
            "1.5M",
            "0.0001h",
            "5 fortnights",
            "584542046091years",
        ]),
    ]
}
