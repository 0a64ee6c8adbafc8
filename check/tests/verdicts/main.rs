//! Replays validation results that were recorded from real API servers: 1.34.3, unless a case lists
//! its releases.

#[path = "../support/mod.rs"]
mod support;

use serde_json::{Value, json};
use std::collections::BTreeSet;
use structural_schema_check::{self as check, Release, Violations};

/// Runs `find_mismatch` on the case in each of `lines`, and fails with all mismatches.
fn replay_cases(lines: &str, find_mismatch: impl Fn(&Value, Value) -> Option<String>) {
    let mut mismatches = Vec::new();
    for line in lines.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let mut crd = support::build_crd_with_root(case["schema"].clone());
        for (name, field) in case["version"].as_object().into_iter().flatten() {
            crd["spec"]["versions"][0][name] = field.clone();
        }
        mismatches.extend(
            find_mismatch(&case, crd).map(|description| format!("{}: {description}", case["name"])),
        );
    }
    assert!(mismatches.is_empty(), "{} mismatches:\n{}", mismatches.len(), mismatches.join("\n"));
}

fn compare_causes(case: &Value, violations: Option<&Violations>) -> Option<String> {
    let causes = |list: &Value| -> BTreeSet<String> {
        list.as_array()
            .into_iter()
            .flatten()
            .map(|cause| format!("{} {}", cause["field"], cause["reason"]))
            .collect()
    };
    let (expected, actual) = (causes(&case["errors"]), causes(&json!(violations)));
    (expected != actual || case["accepted"] != actual.is_empty())
        .then(|| format!("{expected:?}, but {violations:?}"))
}

#[test]
fn crd_matches_recorded_schema_results() {
    replay_cases(
        concat!(include_str!("schemas.jsonl"), include_str!("edge_schemas.jsonl")),
        |case, crd| compare_causes(case, check::crd(&crd).as_ref().err()),
    );
}

fn build_complete_object(fields: &Value) -> Value {
    let mut object =
        json!({"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "obj"}});
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}

#[test]
fn object_matches_recorded_value_results() {
    replay_cases(
        concat!(include_str!("values.jsonl"), include_str!("edge_values.jsonl")),
        |case, crd| {
            let result = check::object(
                &crd,
                &build_complete_object(&case["value"]),
                case.get("old").map(build_complete_object).as_ref(),
            );
            compare_causes(case, result.as_ref().err()).or_else(|| {
                let stored = result.ok()?;
                (stored != build_complete_object(&case["stored"]))
                    .then(|| format!("{}, but {stored}", case["stored"]))
            })
        },
    );
}

#[test]
fn rule_costs_matches_recorded_costs() {
    replay_cases(include_str!("costs.jsonl"), |case, crd| {
        let costs = check::rule_costs(&crd);
        // A recorded null means that the cost is too large for the server's message to state.
        let is_match =
            |cost| case["cost"].as_u64().map_or(cost > 1_000_000_000, |recorded| recorded == cost);
        (!matches!(costs.as_deref(), Ok([rule_cost]) if is_match(rule_cost.cost)))
            .then(|| format!("{}, but {costs:?}", case["cost"]))
    });
}

/// Replays `releases.jsonl` on each release that a case lists. The results for the releases in a
/// case's `from_source` were derived from Kubernetes' source code, not recorded.
#[test]
fn each_release_matches_recorded_results() {
    replay_cases(include_str!("releases.jsonl"), |case, crd| {
        let result = |release: Release| match (
            case.get("value").map(build_complete_object),
            case.get("old").map(build_complete_object),
        ) {
            (None, _) => release.crd(&crd),
            (Some(object), None) => release.checker(&crd).unwrap().create(&object).map(drop),
            (Some(object), old) => {
                release.checker(&crd).unwrap().object(&object, old.as_ref()).map(drop)
            }
        };
        let mismatches =
            case["accepted"].as_object().unwrap().iter().filter_map(|(release, accepted)| {
                let result = result(release.parse().unwrap());
                (*accepted != result.is_ok()).then(|| format!("{release} gives {result:?}"))
            });
        Some(mismatches.collect::<Vec<_>>().join("; ")).filter(|mismatches| !mismatches.is_empty())
    });
}
