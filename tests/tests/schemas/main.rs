//! Tests derived schemas without an API server. `UPDATE_EXPECT=1` rewrites the golden files.
#![allow(dead_code, reason = "only the schemas of the types are used")]

mod binary_contents;
mod conversions;
mod credential_defaults;
mod defaults;
mod descriptions;
mod deserialize_impls;
mod fast_paths;
mod foreign_attributes;
mod from_json_schema;
mod generics;
mod golden_files;
mod integer_bounds;
mod large_enums;
mod merge_strategy;
mod metadata;
mod pattern_checks;
mod readme;
mod rule_checks;
mod rule_costs;
mod satisfiable_limits;
mod server_defaults;
mod size_limits;
mod type_identity;

use serde_json::{Value, json};
use structural_schema::{Schema, StructuralSchema, schema_for};
use structural_schema_tests::cluster::build_crd_with_spec;

/// Returns the schema of `T`. Asserts that it passes the checker and the lints, and round-trips
/// through JSON.
#[track_caller]
fn derive_checked_schema<T: StructuralSchema>() -> Schema {
    let schema = schema_for::<T>();
    let crd = build_crd_with_spec(&schema);
    structural_schema_check::crd(&crd).unwrap();
    structural_schema_check::lints(&crd).unwrap();
    assert_eq!(serde_json::from_value::<Schema>(json!(schema)).unwrap(), schema);
    schema
}

#[track_caller]
fn derive_schema_json<T: StructuralSchema>() -> Value {
    json!(derive_checked_schema::<T>())
}

#[test]
fn schema_deserialization_rejects_unknown_keywords() {
    for keyword in [
        json!({"$ref": "#"}),
        json!({"items": {"const": 1}}),
        json!({"additionalProperties": {"x-private": 1}}),
    ] {
        assert!(serde_json::from_value::<Schema>(keyword.clone()).is_err(), "{keyword}");
    }
}
