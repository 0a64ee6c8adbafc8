//! Runs `round_trip`, `upgrade` and `lints` on every case, without an API server.

use super::*;
use structural_schema_check::{RoundTrip, Violations, lints, upgrade};

/// For each case, the field paths at which `round_trip` must fail. It must pass at all other paths.
const EXPECTED_FAILURES: &[(&str, &[&str])] = &[
    // The schema accepts any value below the `unroll` depth.
    ("attribute/schema_overrides", &["spec.route.routes[*].routes[*].routes"]),
    (
        "attribute/unrolled_enum",
        &[
            "spec.term.c.c",
            "spec.term.c.c[*]",
            "spec.term.c[*].c",
            "spec.term.c[*].c[*]",
            "spec.when.of[*].of[*].of",
        ],
    ),
    // No schema can describe the input that a parser or a `try_from` accepts.
    ("foreign/jiff_types", &["spec.zoned"]),
    ("structs/try_from_string", &["spec.image"]),
    // schemars omits the bounds of this `i32`, and `from_json_schema` does not add them.
    ("foreign/json_schema", &["spec.route.port"]),
    // These types do not round-trip through serde itself.
    ("defaults/invalid_or_lossy", &["spec.tuning.retries"]),
    ("structs/skip_serializing_if", &["spec.hosts"]),
    ("untagged/variant_defaults", &["spec.cache.shards"]),
];

pub(super) type RoundTripFn = fn(&RoundTrip, &Value) -> Result<(), Violations>;

#[derive(Serialize, Deserialize)]
struct Resource<T> {
    spec: T,
}

pub(super) fn run_round_trip<T: Serialize + DeserializeOwned>(
    options: &RoundTrip,
    crd: &Value,
) -> Result<(), Violations> {
    options.run::<Resource<T>>(crd)
}

#[test]
fn round_trip_fails_only_at_expected_fields() {
    let mut mismatches = Vec::new();
    for case in load_cases() {
        let result = (case.round_trip)(&RoundTrip::default(), &build_crd_with_spec(&case.schema));
        let fields: Vec<_> =
            result.as_ref().err().into_iter().flatten().map(|violation| &violation.field).collect();
        let expected = EXPECTED_FAILURES
            .iter()
            .find(|(name, _)| *name == case.name)
            .map_or(&[][..], |(_, fields)| fields);
        if fields != expected {
            mismatches.push(format!(
                "{}: expected failures at {expected:?}, found {result:?}",
                case.name
            ));
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
fn lints_and_self_upgrade_report_nothing_for_any_case() {
    for case in load_cases() {
        let crd = build_crd_with_spec(&case.schema);
        assert_eq!(lints(&crd), Ok(()), "{}", case.name);
        assert!(upgrade(&crd, &crd).unwrap().is_empty(), "{}", case.name);
    }
}

#[test]
fn round_trip_passes_when_parsed_fields_are_exempt() {
    let zoned = RoundTrip::default().exempt("spec.zoned", "2026-05-01T12:00:00+00:00[UTC]");
    let images =
        RoundTrip::default().exempt("spec.image", "app:1").exempt("spec.sidecars[*]", "proxy:2");
    for (name, options) in [("foreign/jiff_types", zoned), ("structs/try_from_string", images)] {
        let case = load_cases().into_iter().find(|case| case.name == name).unwrap();
        (case.round_trip)(&options, &build_crd_with_spec(&case.schema)).unwrap();
    }
}
