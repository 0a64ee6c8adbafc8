//! Tests the formatting of changes, and `Changes::accept`.

use super::*;
use serde_json::json;
use structural_schema_check::Release;

fn build_sample_changes() -> Changes {
    let secret = json!({
        "type": "object", "properties": {"name": {"type": "string"}, "key": {"type": "string"}},
    });
    compare_specs(
        json!({
            "type": "object",
            "required": ["keep"],
            "properties": {"keep": {"type": "integer"}, "pullSecret": secret},
        }),
        json!({
            "type": "object",
            "properties": {"keep": {"type": "integer", "minimum": 1}, "imagePullSecret": secret},
        }),
    )
}

#[test]
fn changes_display_matches_golden_report() {
    assert_eq!(build_sample_changes().to_string(), include_str!("report.txt").trim_end());
    let verbose_report = format!("{:#}", build_sample_changes());
    assert_eq!(verbose_report, include_str!("verbose_report.txt").trim_end());
}

#[test]
fn accept_removes_only_named_change() {
    let mut changes = build_sample_changes();
    assert!(!changes.accept("pruned:v1:spec.pullSecrets"));
    assert!(changes.accept("pruned:v1:spec.pullSecret"));
    assert_eq!(list_failing_names(&changes), ["refused:v1:spec.keep"]);
    assert!(changes.accept("refused:v1:spec.keep") && !changes.fails());
}

#[test]
fn changes_serialize_as_list() {
    let example = support::build_object(json!({"keep": 0}));
    let mut first = json!(build_sample_changes())[0].take();
    first["example"]["metadata"] = example["metadata"].clone();
    let message = "`minimum` is new: 1";
    let expected = json!({
        "kind": "refused",
        "version": "v1",
        "other_version": null,
        "field": "spec.keep",
        "message": message,
        "example": example,
        "previous": null,
    });
    assert_eq!(first, expected);
}

#[test]
fn changes_truncate_long_example_only_in_display() {
    let changes =
        compare_specs(json!({"type": "string"}), json!({"type": "string", "maxLength": 100_000}));
    assert_eq!(changes[0].example.as_ref().unwrap()["spec"].as_str().unwrap().len(), 100_001);
    assert!(
        changes.to_string().contains("... (100001 characters)") && changes.to_string().len() < 1000
    );
}

#[test]
fn upgrade_error_identifies_invalid_crd() {
    let (valid, invalid) = (
        build_crd_with_spec(json!({"type": "string"})),
        build_crd_with_spec(json!({"type": "array"})),
    );
    assert!(upgrade(&valid, &invalid).unwrap_err()[0].message.starts_with("in the new CRD: "));
    assert!(
        Release::V1_29.upgrade("text", &valid).unwrap_err()[0]
            .message
            .starts_with("in the old CRD: ")
    );
}

/// Builds an object schema with `field_count` fields that have the schema `field`.
fn build_uniform_object(field_count: usize, field: &Value) -> Value {
    let fields: Value =
        (0..field_count).map(|index| (format!("f{index}"), field.clone())).collect();
    json!({"type": "object", "properties": fields})
}

#[test]
fn changes_display_prints_each_cause_once() {
    let mut changes = compare_specs(
        build_uniform_object(300, &json!({"type": "integer", "nullable": true})),
        build_uniform_object(300, &json!({"type": "integer", "minimum": 0})),
    );
    let report = changes.to_string();
    assert!(
        report.lines().count() < 25 && report.lines().all(|line| line.len() <= 100),
        "{report}"
    );
    let summary: Vec<_> = report.lines().skip(1).take(2).collect();
    let expected_summary = [
        "  300  cause:not-nullable: fields are no longer nullable",
        "  300  cause:new-bounds: numbers have new bounds",
    ];
    assert_eq!(summary, expected_summary);
    assert!(report.contains("server-side apply now rejects"), "{report}");
    assert!(changes.accept("refused:v1:spec.f7") && changes.accept("cause:not-nullable"));
    assert_eq!(list_failing_names(&changes).len(), 299);
    assert!(changes.accept("cause:new-bounds") && !changes.fails());
}

#[test]
fn accept_removes_only_named_cause_of_merged_change() {
    let mut changes = compare_specs(
        json!({"type": "string", "maxLength": 9}),
        json!({"type": "string", "maxLength": 5, "pattern": "^a*$"}),
    );
    let report = changes.to_string();
    assert!(
        report.contains("cause:new-patterns") && report.contains("cause:changed-length-limits")
    );
    assert!(changes.accept("cause:new-patterns"));
    assert_eq!(changes[0].message, "`maxLength` changes from 9 to 5");
    assert_eq!(changes[0].example.as_ref().unwrap()["spec"].as_str().unwrap().len(), 6);
}

#[test]
fn accept_free_form_cause_leaves_pruned_sibling_failing() {
    let free_form = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let typed = build_uniform_object(50, &build_uniform_object(3, &json!({"type": "string"})));
    let mut changes = compare_specs(
        json!({"type": "object", "properties": {"job": free_form, "name": {"type": "string"}}}),
        json!({"type": "object", "properties": {"job": typed}}),
    );
    let report = changes.to_string();
    assert!(
        report.contains("changes at spec.job, in v1.") && report.lines().count() < 25,
        "{report}"
    );
    assert!(changes.accept("cause:free-form"));
    assert_eq!(list_failing_names(&changes), ["pruned:v1:spec.name"]);
}

#[test]
fn changes_display_shortens_long_name_to_one_that_is_accepted() {
    let name = "é".repeat(150);
    let mut changes = compare_specs(
        json!({"type": "object", "properties": {&name: {"type": "string"}}}),
        json!({"type": "object"}),
    );
    let report = changes.to_string();
    assert!(report.lines().all(|line| line.chars().count() <= 100), "{report}");
    let (cause_name, _) = report.lines().nth(2).unwrap().split_once(": ").unwrap();
    assert!(changes.accept(cause_name) && !changes.fails(), "{report}");
}
