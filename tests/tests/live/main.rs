//! Tests derived schemas on a real API server.

mod attributes;
mod cases;
mod default_status;
mod example_operator;
mod example_webhook;
mod field_managers;
mod immutable;
mod k8s_markers;
mod k8s_types;
mod kubectl;
mod root_types;
mod schemars_interop;

use serde_json::Value;
use structural_schema::{StructuralSchema, schema_for};
use structural_schema_tests::cluster::{ApiError, Cluster, ResourceClient, build_crd_with_spec};

/// Asserts that the offline checker accepts `crd`, and installs it in `cluster`.
#[track_caller]
fn install_checked_crd<'a>(
    cluster: &'a Cluster,
    crd: &impl serde::Serialize,
) -> ResourceClient<'a> {
    structural_schema_check::crd(crd).unwrap();
    cluster.install_crd(crd).unwrap()
}

#[track_caller]
fn install_crd_for_spec<T: StructuralSchema>(cluster: &Cluster) -> ResourceClient<'_> {
    install_checked_crd(cluster, &build_crd_with_spec(&schema_for::<T>()))
}

#[track_caller]
fn assert_rejected_with(response: Result<Value, ApiError>, expected_text: &str) {
    let message = response.expect_err(expected_text).message;
    assert!(message.contains(expected_text), "expected `{expected_text}` in: {message}");
}
