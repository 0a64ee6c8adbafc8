//! Tests `upgrade` on changes to the versions of a CRD.

use super::*;
use serde_json::json;
use structural_schema_check::ChangeKind;

/// Builds a version whose `spec` has `fields`.
fn build_version(name: &str, fields: &Value) -> Value {
    let crd = build_crd_with_spec(json!({"type": "object", "properties": fields}));
    let mut version = crd["spec"]["versions"][0].clone();
    (version["name"], version["storage"]) = (json!(name), json!(false));
    version
}

fn require_field(mut version: Value, name: &str) -> Value {
    version["schema"]["openAPIV3Schema"]["properties"]["spec"]["required"] = json!([name]);
    version
}

fn build_crd(storage_name: &str, versions: &[&Value]) -> Value {
    let set_storage = |version: &&Value| {
        support::set_field((*version).clone(), "storage", json!(version["name"] == storage_name))
    };
    let mut crd = build_crd_with_spec(json!({"type": "object"}));
    crd["spec"]["versions"] = versions.iter().map(set_storage).collect();
    crd
}

fn add_webhook(mut crd: Value) -> Value {
    let client = json!({"service": {"name": "convert", "namespace": "default"}});
    let webhook = json!({"conversionReviewVersions": ["v1"], "clientConfig": client});
    crd["spec"]["conversion"] = json!({"strategy": "Webhook", "webhook": webhook});
    crd
}

fn build_strings(names: &[&str]) -> Value {
    names.iter().map(|name| (*name, json!({"type": "string"}))).collect()
}

#[track_caller]
fn assert_failing_names(old: &Value, new: &Value, expected: &[&str]) -> Changes {
    let changes = upgrade(old, new).unwrap();
    assert_eq!(list_failing_names(&changes), expected, "{changes:#}");
    changes
}

#[test]
fn upgrade_reports_field_that_new_version_lacks() {
    let v1 = build_version("v1", &build_strings(&["a", "b"]));
    let v2 = build_version("v2", &build_strings(&["a"]));
    for storage_name in ["v1", "v2"] {
        let (old, new) = (build_crd("v1", &[&v1]), build_crd(storage_name, &[&v1, &v2]));
        let change = &assert_failing_names(&old, &new, &["pruned:v1:spec.b:via-v2"])[0];
        assert_eq!(change.other_version.as_deref(), Some("v2"));
        assert_eq!(change.example.as_ref().unwrap()["apiVersion"], "example.com/v1");
        assert_failing_names(&old, &add_webhook(new), &[]);
    }
}

#[test]
fn upgrade_shows_pruned_value_that_default_does_not_restore() {
    let v1 = build_version("v1", &json!({"a": {"type": "boolean", "default": true}}));
    let new = build_crd("v1", &[&v1, &build_version("v2", &json!({}))]);
    let changes =
        assert_failing_names(&build_crd("v1", &[&v1]), &new, &["pruned:v1:spec.a:via-v2"]);
    assert_eq!(changes[0].example.as_ref().unwrap()["spec"], json!({"a": false}));
}

#[test]
fn upgrade_reports_only_new_pruning_after_storage_version_change() {
    let v1 = build_version("v1", &build_strings(&["a", "b"]));
    let v2 = build_version("v2", &build_strings(&["a"]));
    let [first, second] = ["v1", "v2"].map(|storage_name| build_crd(storage_name, &[&v1, &v2]));
    assert_failing_names(&first, &second, &["pruned:v1:spec.b:via-v2"]);
    let v3 = build_version("v3", &build_strings(&["a"]));
    assert_failing_names(&second, &build_crd("v3", &[&v1, &v2, &v3]), &[]);
}

#[test]
fn upgrade_notes_new_field_that_older_version_lacks() {
    let v1 = build_version("v1", &build_strings(&["a"]));
    let v2 = build_version("v2", &build_strings(&["a", "b"]));
    let changes =
        assert_failing_names(&build_crd("v1", &[&v1]), &build_crd("v2", &[&v1, &v2]), &[]);
    assert!(changes.iter().any(|change| change.name() == "note:v2:spec.b:via-v1"), "{changes}");
}

#[test]
fn upgrade_applies_only_defaults_of_stored_version() {
    let defaulted = json!({"a": {"type": "string", "default": "a"}});
    let (v1, v2) = (build_version("v1", &json!({})), build_version("v2", &defaulted));
    let requiring_v2 = require_field(v2, "a");
    let (old, expected) = (build_crd("v1", &[&v1]), ["refused:v1:spec.a:via-v2"]);
    assert_failing_names(&old, &build_crd("v2", &[&v1, &requiring_v2]), &expected);
    let defaulting_v1 = build_version("v1", &defaulted);
    assert_failing_names(&old, &build_crd("v2", &[&defaulting_v1, &requiring_v2]), &[]);

    let old = build_crd("v1", &[&v1, &build_version("v2", &json!({}))]);
    assert_failing_names(&old, &build_crd("v1", &[&v1, &requiring_v2]), &expected);
}

#[test]
fn upgrade_reports_only_new_rejections_of_served_version() {
    let v1 = build_version("v1", &build_strings(&["a", "b"]));
    let build_with_v2 = |fields| build_crd("v1", &[&v1, &build_version("v2", &fields)]);
    let (integer, string) = (json!({"type": "integer"}), json!({"type": "string"}));
    let old = build_with_v2(json!({"a": integer}));
    assert_failing_names(&old, &build_with_v2(json!({"a": integer, "b": string})), &[]);
    let retyped = build_with_v2(json!({"a": integer, "b": integer}));
    assert_failing_names(&old, &retyped, &["refused:v1:spec.b:via-v2"]);
}

#[test]
fn upgrade_does_not_repeat_change_for_other_versions() {
    let build_all = |field: Value| {
        let [v1, v2] = ["v1", "v2"].map(|name| build_version(name, &json!({"a": field})));
        build_crd("v1", &[&v1, &v2])
    };
    let (old, new) = (json!({"type": "string"}), json!({"type": "string", "maxLength": 3}));
    assert_failing_names(
        &build_all(old),
        &build_all(new),
        &["refused:v1:spec.a", "refused:v2:spec.a"],
    );
}

#[test]
fn upgrade_ignores_transition_rule_of_new_version() {
    let v1 = build_version("v1", &build_strings(&["a"]));
    let field =
        json!({"type": "string", "x-kubernetes-validations": [{"rule": "self == oldSelf"}]});
    let v2 = build_version("v2", &json!({"a": field}));
    assert_failing_names(&build_crd("v1", &[&v1]), &build_crd("v2", &[&v1, &v2]), &[]);
}

#[test]
fn upgrade_reports_losses_after_webhook_is_removed() {
    let [v1, v2] = [("v1", "a"), ("v2", "b")]
        .map(|(name, field)| build_version(name, &build_strings(&[field])));
    let new = build_crd("v2", &[&v1, &v2]);
    let expected = ["pruned:v1:spec.a:via-v2", "pruned:v2:spec.b:via-v1"];
    assert_failing_names(&add_webhook(new.clone()), &new, &expected);
}

#[test]
fn upgrade_reports_unserved_version_only_if_stored() {
    let unserve = |version| support::set_field(version, "served", json!(false));
    let [v1, v2] = ["v1", "v2"].map(|name| build_version(name, &build_strings(&["a"])));
    let mut old = build_crd("v2", &[&unserve(v1), &v2]);
    let removed = build_crd("v2", &[&v2]);
    let emptied = build_crd("v2", &[&unserve(build_version("v1", &json!({}))), &v2]);
    assert_failing_names(&old, &removed, &[]);
    assert_failing_names(&old, &emptied, &[]);
    old["status"] = json!({"storedVersions": ["v1", "v2"]});
    assert_failing_names(&old, &removed, &["removed:v1"]);
    assert_failing_names(&old, &emptied, &["pruned:v1:spec.a"]);
    assert_failing_names(&old, &add_webhook(emptied), &["pruned:v1:spec.a"]);
}

#[test]
fn upgrade_notes_deprecation_and_suggests_it_only_for_undeprecated_version() {
    let [v1, v2] = ["v1", "v2"].map(|name| build_version(name, &json!({})));
    let deprecated = support::set_field(v1.clone(), "deprecated", json!(true));
    let [before, during, after] =
        [&[&v1, &v2][..], &[&deprecated, &v2], &[&v2]].map(|versions| build_crd("v2", versions));
    let changes = assert_failing_names(&before, &during, &[]);
    assert_eq!((changes[0].kind, &*changes[0].name()), (ChangeKind::Note, "note:v1:deprecated"));
    for (old, is_advised) in [(before, true), (during, false)] {
        let changes = assert_failing_names(&old, &after, &["removed:v1"]);
        assert_eq!(changes.to_string().contains("deprecated"), is_advised, "{changes}");
    }
}
