//! Tests merge patches and `assert_valid_object`.

mod support;

use serde_json::{Value, json};
use std::panic::catch_unwind;
use structural_schema_check::{Checker, Reason, Release, assert_valid_object};
use support::{
    add_version, build_crd_with_root, build_object, build_single_cause, list_causes, set_field,
};

fn build_crd(status: Value) -> Value {
    let spec = json!({"type": "object", "properties": {
        "replicas": {"type": "integer", "maximum": 9, "default": 1},
        "note": {"type": "string"},
        "class": {"type": "string", "x-kubernetes-validations": [{"rule": "self == oldSelf"}]},
    }});
    let mut crd = build_crd_with_root(
        json!({"type": "object", "properties": {"spec": spec, "status": status}}),
    );
    crd["spec"]["versions"][0]["subresources"] = json!({"status": {}});
    crd
}

fn build_counter_crd() -> Value {
    build_crd(json!({"type": "object", "properties": {"n": {"type": "integer", "maximum": 5}}}))
}

fn build_stored_object(status: Value) -> Value {
    set_field(build_object(json!({"replicas": 3, "note": "a", "class": "b"})), "status", status)
}

#[test]
fn merge_patch_returns_pruned_and_defaulted_object() {
    let checker = Checker::new(&build_counter_crd()).unwrap();
    let old = build_stored_object(json!({"n": 1}));
    let patch = json!({"spec": {"replicas": null, "note": null, "typo": 1}, "status": {"n": 2}});
    let stored = checker.merge_patch(&patch, &old).unwrap();
    assert_eq!(stored, set_field(old.clone(), "spec", json!({"replicas": 1, "class": "b"})));
    let stored = checker.merge_status_patch(&patch, &old).unwrap();
    assert_eq!(stored, set_field(old.clone(), "status", json!({"n": 2})));

    assert_eq!(
        list_causes(checker.merge_patch(&json!({"spec": {"class": "c"}}), &old)),
        build_single_cause("spec.class", Reason::Invalid)
    );
    assert_eq!(
        list_causes(checker.merge_status_patch(&json!({"status": {"n": 6}}), &old)),
        build_single_cause("status.n", Reason::Invalid)
    );
}

#[test]
fn merge_patch_checks_resource_version_only_if_patch_sets_it() {
    let checker = Checker::new(&build_counter_crd()).unwrap();
    let mut old = build_stored_object(json!({}));
    old["metadata"]["resourceVersion"] = json!("7");
    checker.merge_patch(&json!({}), &old).unwrap();
    assert_eq!(
        list_causes(checker.merge_patch(&json!({"metadata": {"resourceVersion": "6"}}), &old)),
        build_single_cause("metadata.resourceVersion", Reason::Conflict)
    );
}

#[test]
fn merge_status_patch_with_unknown_version_erases_status() {
    let checker = Checker::new(&build_counter_crd()).unwrap();
    let patch = json!({"apiVersion": "example.com/v9", "status": {"n": 2}});
    let stored = checker.merge_status_patch(&patch, &build_stored_object(json!({"n": 1}))).unwrap();
    assert_eq!(stored.get("status"), None);
}

#[test]
fn merge_patch_rejects_invalid_arguments() {
    let mut crd = build_counter_crd();
    crd["spec"]["versions"][0]["subresources"].take();
    let (checker, old) = (Checker::new(&crd).unwrap(), build_stored_object(json!({})));
    for (result, text) in [
        (checker.merge_patch(&json!([{"op": "remove"}]), &old), "the patch: it is a list"),
        (checker.merge_patch(&json!({}), &json!(1)), "the old object: it is 1"),
        (checker.merge_patch(&json!({"apiVersion": "example.com/v2"}), &old), "changes it from"),
        (checker.merge_patch(&json!({"metadata": {"name": "b"}}), &old), "cannot rename"),
        (checker.merge_status_patch(&json!({}), &old), "has no status subresource"),
    ] {
        let violations = result.unwrap_err();
        assert!(violations.len() == 1 && violations[0].message.contains(text), "{violations}");
    }
}

/// Applies `patch` to the status `old`, which must fail. Returns the keys that the message says to
/// set to null, if it names any.
fn get_instruction(schema: &Value, old: Value, patch: Value) -> Option<String> {
    let checker = Checker::new(&build_crd(schema.clone())).unwrap();
    let result = checker.merge_status_patch(&json!({"status": patch}), &build_stored_object(old));
    let text = result.unwrap_err().to_string();
    Some(text.split_once("; set ")?.1.split_once(" to null in the patch")?.0.to_owned())
}

#[test]
fn merge_patch_error_names_keys_of_previous_variant() {
    let count = json!({"type": "integer", "maximum": 9});
    let external = json!({
        "type": "object",
        "properties": {"Running": count, "Failed": count, "other": count},
        "oneOf": [{"required": ["Running"]}, {"required": ["Failed"]}],
    });
    let nested = json!({"type": "object", "properties": {"phase": external, "n": count}});
    let old = json!({"phase": {"Running": 1, "other": 1}, "n": 1});
    let instruction = get_instruction(&nested, old.clone(), json!({"phase": {"Failed": 1}}));
    assert_eq!(instruction.unwrap(), "`status.phase.Running`");
    // The violation has another cause.
    assert_eq!(get_instruction(&nested, old.clone(), json!({"phase": {"Running": 10}})), None);
    assert_eq!(get_instruction(&nested, old, json!({"phase": {"other": 10}})), None);

    // `start` belongs to both variants, and each variant forbids the fields of the other.
    let is_failed = json!({"properties": {"type": {"enum": ["Failed"]}}});
    let running_fields = json!({"anyOf": [{"required": ["pod"]}, {"required": ["node"]}]});
    let tagged = json!({
        "type": "object",
        "required": ["type"],
        "properties": {"type": {"type": "string"}, "pod": count, "node": count, "start": count},
        "anyOf": [{"required": ["start"], "not": running_fields}, {"not": is_failed}],
    });
    let old = json!({"type": "Running", "pod": 1, "node": 1, "start": 1});
    let instruction = get_instruction(&tagged, old, json!({"type": "Failed"}));
    assert_eq!(instruction.unwrap(), "`status.node` and `status.pod`");

    let build_rule_schema = |rule: &str| {
        json!({
            "type": "object",
            "properties": {"a": count, "b": count},
            "x-kubernetes-validations": [{"rule": rule}],
        })
    };
    let union = build_rule_schema("has(self.a) != has(self.b)");
    assert_eq!(get_instruction(&union, json!({"a": 1}), json!({"b": 1})).unwrap(), "`status.a`");
    let range = build_rule_schema("!has(self.a) || !has(self.b) || self.a < self.b");
    assert_eq!(get_instruction(&range, json!({"a": 1, "b": 2}), json!({"b": 1})), None);
}

#[test]
fn assert_valid_object_panics_on_pruned_fields() {
    let get_panic_message = |crd: &Value, object: &Value| {
        let payload = catch_unwind(|| assert_valid_object(crd, object)).unwrap_err();
        *payload.downcast::<String>().unwrap()
    };
    let mut crd = build_counter_crd();
    assert_valid_object(&crd, &build_stored_object(json!({"n": 5})));
    let generated_name = json!({"generateName": "thing-"});
    Release::V1_29
        .assert_valid_object(&crd, &set_field(build_object(json!({})), "metadata", generated_name));

    let invalid = set_field(build_object(json!({"replcas": 1})), "status", json!({"n": 6}));
    structural_schema_check::object(&crd, &invalid, None).unwrap();
    assert_eq!(
        get_panic_message(&crd, &invalid),
        "the object is invalid: 2 violations
- spec.replcas: UnknownField: the server does not know this field; did you mean `replicas`?
- status.n: Invalid: 6 must be at most 5"
    );

    add_version(&mut crd, json!({"type": "object", "properties": {"new": {"type": "integer"}}}));
    let in_v2 = set_field(build_object(json!({"new": 1})), "apiVersion", json!("example.com/v2"));
    assert!(
        get_panic_message(&crd, &in_v2).contains("spec.new: UnknownField: the storage version")
    );
    assert!(get_panic_message(&json!({}), &in_v2).starts_with("the CRD is invalid"));
}
