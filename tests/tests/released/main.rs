//! Tests upgrades from the schemas that earlier releases derived to the current schemas.
//!
//! Each directory in `golden/` contains the golden schemas of the release that it is named after.

use serde_json::{Value, json};
use std::fs;
use std::path::Path;
use structural_schema::schema_for;
use structural_schema_check::{ChangeKind, Changes, upgrade};
use structural_schema_tests::cluster::build_crd_with_spec;

fn compare_specs(old_spec: &Value, new_spec: &Value) -> Changes {
    let old = build_crd_with_spec(old_spec);
    let mut new = old.clone();
    new["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"] =
        new_spec.clone();
    upgrade(&old, &new).unwrap()
}

fn read_schema(path: &str) -> Value {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(path);
    serde_saphyr::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

/// Asserts that the failing changes since `release` equal `expected`, each formatted as
/// `GOLDEN_SCHEMA CHANGE_NAME`. The changelog documents each change.
#[track_caller]
fn assert_failing_changes(release: &str, expected: &[&str]) {
    let directory =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/golden").join(release);
    let mut files: Vec<_> = fs::read_dir(directory)
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap())
        .collect();
    files.sort();
    let (mut failing, mut reports) = (Vec::new(), String::new());
    for file in &files {
        let changes = compare_specs(
            &read_schema(&format!("released/golden/{release}/{file}")),
            &read_schema(&format!("schemas/golden/{file}")),
        );
        let name = file.trim_end_matches(".yaml");
        failing.extend(
            changes
                .iter()
                .filter(|change| change.fails())
                .map(|change| format!("{name} {}", change.name())),
        );
        assert!(
            changes.iter().all(|change| change.kind != ChangeKind::Pruned),
            "{name}: {changes}"
        );
        reports += &format!("{name}: {changes}\n\n");
    }

    assert_eq!(failing, expected, "{reports}");
}

/// An enum with `serde(other)` accepts only its declared names.
const CLOSED_ENUM_CHANGE: &str = "internal_shared_field refused:v1:spec.type";

#[test]
fn upgrade_from_ad7e461_fails_only_for_documented_changes() {
    // A Rust set is atomic, and an untagged enum rejects an object with the keys of two variants.
    assert_failing_changes(
        "ad7e461",
        &[
            CLOSED_ENUM_CHANGE,
            "plain_struct merging:v1:spec.zones",
            "untagged_objects refused:v1:spec",
        ],
    );
}

#[test]
fn upgrade_from_b302818_fails_only_for_documented_changes() {
    assert_failing_changes("b302818", &[CLOSED_ENUM_CHANGE]);
}

#[test]
fn upgrade_proves_shorter_time_patterns_safe() {
    use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
    let released = read_schema("released/times_b302818.yaml");
    let current = [
        ("Time", schema_for::<Time>()),
        ("DateTime", schema_for::<chrono::DateTime<chrono::Utc>>()),
        ("NaiveDate", schema_for::<chrono::NaiveDate>()),
    ];
    for (name, schema) in current {
        assert!(schema.pattern.as_ref().unwrap().len() <= 200, "{name}");
        assert_ne!(released[name]["pattern"], json!(schema.pattern));
        let changes = compare_specs(&released[name], &json!(schema));
        assert!(changes.iter().all(|change| !change.fails()), "{name}: {changes}");
    }
}
