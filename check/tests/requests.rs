//! Tests the validation beyond one version's schema: status, storage, metadata and CRD updates.

mod support;

use serde_json::{Value, json};
use structural_schema_check::{self as check, Checker, Reason, Release};
use support::{
    add_version, build_crd_with_root, build_crd_with_spec, build_object, build_single_cause,
    list_causes, set_field,
};

fn set_metadata_field(mut object: Value, name: &str, value: Value) -> Value {
    object["metadata"][name] = value;
    object
}

/// Builds an object with `spec`, and the `uid` and `resourceVersion` that the server sets.
fn build_stored_object(spec: Value) -> Value {
    set_field(
        build_object(spec),
        "metadata",
        json!({"name": "obj", "uid": "one", "resourceVersion": "7"}),
    )
}

#[test]
fn stored_and_update_status_validate_status() {
    let status = json!({
        "type": "object",
        "properties": {"n": {"type": "integer", "maximum": 1}, "m": {"type": "integer"}},
    });
    let mut crd = build_crd_with_root(
        json!({"type": "object", "properties": {"spec": {"type": "integer"}, "status": status}}),
    );
    crd["spec"]["versions"][0]["subresources"] = json!({"status": {}});
    let (checker, old) = (Checker::new(&crd).unwrap(), build_stored_object(json!(1)));
    let invalid = set_field(old.clone(), "status", json!({"n": 6}));
    assert_eq!(checker.object(&invalid, None).unwrap().get("status"), None);
    assert_eq!(
        list_causes(checker.stored(&invalid)),
        build_single_cause("status.n", Reason::Invalid)
    );
    assert_eq!(
        list_causes(checker.update_status(&invalid, &old)),
        build_single_cause("status.n", Reason::Invalid)
    );

    let still_invalid = set_field(build_stored_object(json!(2)), "status", json!({"n": 6, "m": 1}));
    let serialized = checker.update_status(&still_invalid, &invalid).unwrap();
    assert_eq!(json!([serialized["spec"], serialized["status"]]), json!([1, {"n": 6, "m": 1}]));
    let on_older = Release::V1_32.checker(&crd).unwrap().update_status(&still_invalid, &invalid);
    assert_eq!(on_older.unwrap_err()[0].accepted_from, Some(Release::V1_33));
}

#[test]
fn object_defaults_status_after_dropping_it() {
    let status = json!({
        "type": "object",
        "default": {},
        "properties": {"phase": {"type": "string", "default": "New"}},
    });
    let mut crd = build_crd_with_root(json!({"type": "object", "properties": {"status": status}}));
    crd["spec"]["versions"][0]["subresources"] = json!({"status": {}});
    let object = set_field(build_object(json!(1)), "status", json!({"phase": "Done"}));
    assert_eq!(check::object(&crd, &object, None).unwrap()["status"], json!({"phase": "New"}));
}

#[test]
fn unknown_fields_suggests_similar_field() {
    let crd = build_crd_with_spec(
        json!({"type": "object", "properties": {"replicas": {"type": "integer"}}}),
    );
    let (checker, object) = (Checker::new(&crd).unwrap(), build_object(json!({"replicsa": 1})));
    checker.object(&object, None).unwrap();
    assert_eq!(
        checker
            .unknown_fields(&set_metadata_field(object, "lables", json!({})))
            .unwrap_err()
            .to_string(),
        "2 violations\n- metadata.lables: UnknownField: the server does not know this field; did \
         you mean `labels`?\n- spec.replicsa: UnknownField: the server does not know this field; \
         did you mean `replicas`?"
    );
    check::unknown_crd_fields(&crd).unwrap();
    assert_eq!(
        list_causes(check::unknown_crd_fields(&set_field(crd, "sepc", json!({})))),
        build_single_cause("sepc", Reason::UnknownField)
    );
}

#[test]
fn create_applies_pruning_and_defaults_of_storage_version() {
    let number = json!({"type": "integer"});
    let mut crd = build_crd_with_spec(json!({
        "type": "object", "properties": {"a": number, "d": {"type": "integer", "default": 3}},
    }));
    add_version(
        &mut crd,
        json!({"type": "object", "properties": {"a": number, "b": number, "d": number}}),
    );
    let object =
        set_field(build_object(json!({"a": 1, "b": 2})), "apiVersion", json!("example.com/v2"));
    let checker = Checker::new(&crd).unwrap();
    assert_eq!(checker.object(&object, None).unwrap()["spec"], json!({"a": 1, "b": 2}));
    assert_eq!(checker.create(&object).unwrap()["spec"], json!({"a": 1, "d": 3}));
    assert_eq!(checker.lost_in_storage(&object).unwrap()[0].to_string(), "spec.b");
}

#[test]
fn crd_treats_equivalent_version_schemas_as_shared() {
    let spec =
        json!({"type": "object", "properties": {"a": {"type": "string"}, "b": {"type": "string"}}});
    for (keyword, empty) in [
        ("required", json!([])),
        ("description", json!("")),
        ("nullable", json!(false)),
        ("const", json!(1)),
    ] {
        let check_selectable = |second: &str| {
            let mut crd = build_crd_with_spec(spec.clone());
            add_version(&mut crd, set_field(spec.clone(), keyword, empty.clone()));
            crd["spec"]["versions"][0]["selectableFields"] = json!([{"jsonPath": ".spec.a"}]);
            crd["spec"]["versions"][1]["selectableFields"] = json!([{"jsonPath": second}]);
            check::crd(&crd)
        };
        assert!(
            check_selectable(".spec.a").is_ok() && check_selectable(".spec.b").is_err(),
            "{keyword}"
        );
    }
}

#[test]
fn crd_update_rejects_changes_to_scope_kind_and_stored_versions() {
    let old = build_crd_with_spec(json!({"type": "integer"}));
    check::crd_update(&old, &old).unwrap();
    for (pointer, value, field) in [
        ("/spec/scope", "Namespaced", "spec.scope"),
        ("/spec/names/kind", "Other", "spec.names.kind"),
        ("/spec/versions/0/name", "v2", "status.storedVersions[0]"),
    ] {
        let mut new = old.clone();
        *new.pointer_mut(pointer).unwrap() = json!(value);
        check::crd(&new).unwrap();
        assert_eq!(
            list_causes(check::crd_update(&new, &old)),
            build_single_cause(field, Reason::Invalid)
        );
    }
}

#[test]
fn crd_update_accepts_existing_rule_that_create_rejects() {
    let crd = |rule: &str, max_items: u32, description: &str| {
        let list = json!({
            "type": "array",
            "maxItems": max_items,
            "items": {"type": "integer"},
            "description": description,
        });
        build_crd_with_spec(set_field(list, "x-kubernetes-validations", json!([{"rule": rule}])))
    };
    let sorted = |description| crd("self.sort() == self", 5, description);
    assert!(check::crd(&sorted("old")).is_err());
    check::crd_update(&sorted("new"), &sorted("old")).unwrap();

    let expensive = |description| crd("self.all(x, x > 0)", 3_000_000, description);
    check::crd_update(&expensive("old"), &expensive("old")).unwrap();
    assert_eq!(
        list_causes(check::crd_update(&expensive("new"), &expensive("old"))),
        build_single_cause("~.x-kubernetes-validations[0].rule", Reason::Forbidden)
    );
}

#[test]
fn create_rejects_and_update_requires_resource_version() {
    let (crd, expected) = (
        build_crd_with_spec(json!({"type": "integer"})),
        build_single_cause("metadata.resourceVersion", Reason::Invalid),
    );
    let versioned = set_metadata_field(crd.clone(), "resourceVersion", json!("7"));
    check::crd(&versioned).unwrap();
    assert_eq!(list_causes(check::crd_create(&versioned)), expected);

    let (checker, old) = (Checker::new(&crd).unwrap(), build_stored_object(json!(1)));
    assert_eq!(list_causes(checker.create(&old)), expected);
    assert_eq!(list_causes(checker.update(&build_object(json!(2)), &old)), expected);
    checker.object(&build_object(json!(2)), Some(&old)).unwrap();
}

#[test]
fn update_rejects_changes_to_server_owned_metadata() {
    let (checker, old) = (
        Checker::new(&build_crd_with_spec(json!({"type": "integer"}))).unwrap(),
        build_stored_object(json!(1)),
    );
    let update = |name, value| {
        list_causes(checker.update(&set_metadata_field(old.clone(), name, value), &old))
    };
    for (name, value, reason) in [
        ("uid", json!("other"), Reason::Conflict),
        ("resourceVersion", json!("6"), Reason::Conflict),
        ("deletionTimestamp", json!("2020-01-01T00:00:00Z"), Reason::Invalid),
        ("deletionGracePeriodSeconds", json!(5), Reason::Invalid),
    ] {
        assert_eq!(update(name, value), build_single_cause(&format!("metadata.{name}"), reason));
    }
    assert_eq!(update("generateName", json!("Bad_")), []);
}
