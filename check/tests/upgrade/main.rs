//! Tests `upgrade` on labelled pairs, on random mutations, and at its limits.

mod limits;
mod pairs;
mod random;
mod report;
#[path = "../support/mod.rs"]
mod support;
mod versions;

use serde_json::Value;
use structural_schema_check::{Changes, upgrade};
use support::build_crd_with_spec;

/// Returns the changes between two CRDs whose `spec` schemas are `old` and `new`.
#[track_caller]
fn compare_specs(old: Value, new: Value) -> Changes {
    upgrade(&build_crd_with_spec(old), &build_crd_with_spec(new)).unwrap()
}

/// Returns the names of the failing `changes`.
fn list_failing_names(changes: &Changes) -> Vec<String> {
    changes.iter().filter(|change| change.fails()).map(|change| change.name()).collect()
}

/// Returns the field names in the path `field`, without wildcards.
fn split_field_names(field: &str) -> Vec<&str> {
    field.split(['.', '[']).filter(|step| !step.is_empty() && !step.ends_with(']')).collect()
}

/// Whether one of the paths `left` and `right` is a prefix of the other.
fn is_prefix_related(left: &str, right: &str) -> bool {
    split_field_names(left).iter().zip(split_field_names(right)).all(|(left, right)| *left == right)
}
