//! Tests the `pattern` of each string type against the type's parser and serializer.
#![allow(clippy::duplicate_mod, reason = "`jiff_types` is compiled for each jiff release")]

mod addresses;
mod decimals;
mod duration_formats;
mod identifiers;
mod pattern_test;
mod string_generator;
mod times;

#[path = "."]
mod jiff_0_2 {
    use ::jiff::{self, Zoned};
    mod jiff_types;
    pub use jiff_types::*;
}

#[path = "."]
mod jiff_1 {
    use ::jiff_1::{self as jiff, ZonedDateTime as Zoned};
    mod jiff_types;
    pub use jiff_types::*;
}

use pattern_test::PatternTest;
use serde_json::{Map, Value, json};
use std::time::{Duration, SystemTime};
use structural_schema::{StructuralSchema, schema_for};
use structural_schema_tests::cluster::{Cluster, build_crd_with_spec, build_object_for_crd};

fn build_duration_tests() -> Vec<PatternTest> {
    [
        jiff_0_2::build_duration_tests(),
        jiff_1::build_duration_tests(),
        duration_formats::build_format_tests(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

#[test]
fn address_patterns_match_their_parsers() {
    addresses::build_address_tests().iter().for_each(PatternTest::run_checks);
}

#[test]
fn time_patterns_match_their_parsers() {
    times::build_date_time_tests().iter().for_each(PatternTest::run_checks);
}

#[test]
fn duration_patterns_match_their_parsers() {
    build_duration_tests().iter().for_each(PatternTest::run_checks);
}

#[test]
fn decimal_patterns_match_their_parsers() {
    decimals::build_decimal_tests().iter().for_each(PatternTest::run_checks);
}

#[test]
fn identifier_patterns_match_their_parsers() {
    identifiers::build_identifier_tests().iter().for_each(PatternTest::run_checks);
}

#[derive(serde::Deserialize, StructuralSchema)]
#[expect(dead_code, reason = "the test only checks that deserialization succeeds")]
struct StdTimeFields {
    duration: Option<Duration>,
    time: Option<SystemTime>,
}

/// Asserts that `store_spec` accepts `i64::MAX` seconds, and rejects values that overflow when
/// serde adds the nanoseconds.
fn assert_seconds_limits(store_spec: impl Fn(&Value) -> Option<Value>) {
    let build_duration =
        |secs: u64, nanos: u32| json!({"duration": {"secs": secs, "nanos": nanos}});
    let build_time = |secs: u64, nanos: u32| {
        json!({
            "time": {"secs_since_epoch": secs, "nanos_since_epoch": nanos},
        })
    };
    let max_seconds = i64::MAX as u64;
    for spec in [build_duration(max_seconds, 999_999_999), build_time(max_seconds, 999_999_999)] {
        serde_json::from_value::<StdTimeFields>(store_spec(&spec).unwrap()).unwrap();
    }
    for spec in [
        build_duration(max_seconds, 1_000_000_000),
        build_duration(max_seconds + 1, 0),
        build_time(max_seconds + 1, 0),
        build_time(max_seconds, 1_000_000_000),
    ] {
        assert_eq!(store_spec(&spec), None);
    }
}

#[test]
fn checker_rejects_seconds_that_overflow_on_deserialization() {
    let crd = build_crd_with_spec(&schema_for::<StdTimeFields>());
    assert_seconds_limits(|spec| {
        structural_schema_check::object(&crd, &build_object_for_crd(&crd, spec), None)
            .ok()
            .map(|stored| stored["spec"].clone())
    });
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_matches_patterns_on_boundary_values() {
    let cluster = Cluster::get_shared_instance();
    let pattern_tests: Vec<PatternTest> = [
        addresses::build_address_tests(),
        times::build_date_time_tests(),
        build_duration_tests(),
        decimals::build_decimal_tests(),
        identifiers::build_identifier_tests(),
    ]
    .into_iter()
    .flatten()
    .collect();
    let format_field_name = |index: usize| format!("field{index}");
    let mut properties = Map::new();
    for (index, pattern_test) in pattern_tests.iter().enumerate() {
        let mut schema = pattern_test.schema.clone();
        // With any rule, CEL converts the value, and parses it as a timestamp if `format` requires
        // it.
        schema["x-kubernetes-validations"] = json!([{"rule": "type(self) != int"}]);
        properties.insert(format_field_name(index), schema);
    }
    let resources = cluster
        .install_crd(&build_crd_with_spec(&json!({"type": "object", "properties": properties})))
        .unwrap();
    for (index, pattern_test) in pattern_tests.iter().enumerate() {
        for text in pattern_test.accepted.iter().chain(&pattern_test.boundary_values) {
            let spec = json!({format_field_name(index): text});
            assert_eq!(resources.dry_run_create(&spec), Ok(spec), "{}", pattern_test.name);
        }
        for text in &pattern_test.rejected {
            assert!(
                resources.dry_run_create(&json!({format_field_name(index): text})).is_err(),
                "{}: the server accepted the invalid string {text:?}",
                pattern_test.name
            );
        }
    }

    let resources =
        cluster.install_crd(&build_crd_with_spec(&schema_for::<StdTimeFields>())).unwrap();
    assert_seconds_limits(|spec| resources.dry_run_create(spec).ok());
}
