//! Tests the API functions that have no server equivalent, and the handling of versions and
//! metadata.

mod support;

use serde_json::{Value, json};
use structural_schema_check::{self as check, Checker, Reason, Schema, cluster_api};
use support::{add_version, build_crd_with_spec, build_object, build_single_cause, list_causes};

fn list_violation_fields<T>(result: Result<T, check::Violations>) -> Vec<String> {
    list_causes(result).into_iter().map(|(field, _)| field).collect()
}

#[test]
fn violations_display_and_serialize_as_list() {
    let crd = build_crd_with_spec(
        json!({"type": "object", "required": ["a"], "properties": {"b": {"type": "string"}}}),
    );
    let violations = check::object(&crd, &build_object(json!({"b": 1})), None).unwrap_err();
    assert_eq!(
        format!("{violations:?}"),
        "2 violations\n- spec.b: TypeInvalid: must be of type string, but is 1\n- spec.a: \
         Required: this field is missing"
    );
    assert_eq!(
        json!(violations)[1],
        json!({
            "field": "spec.a", "reason": "FieldValueRequired", "message": "this field is missing",
        })
    );
}

#[test]
fn pruned_fields_lists_unknown_fields_on_another_thread() {
    let checker =
        Checker::new(&build_crd_with_spec(json!({"type": "array", "items": {"type": "object"}})))
            .unwrap();
    let mut object = build_object(json!([{}, {"typo": {"inner": 1}}]));
    object["metadata"]["lables"] = json!({});
    let pruned =
        std::thread::scope(|scope| scope.spawn(|| checker.pruned_fields(&object)).join().unwrap());
    assert_eq!(pruned.unwrap(), ["metadata.lables", "spec[1].typo"]);
    assert_eq!(checker.object(&object, None).unwrap(), build_object(json!([{}, {}])));
}

/// Tests that `object` prunes an unknown field that a default adds. The server does not validate
/// defaults inside a map, but prunes them when it decodes the stored object.
#[test]
fn object_prunes_unknown_fields_added_by_defaults() {
    let inner = json!({
        "type": "object",
        "properties": {"a": {"type": "integer"}},
        "default": {"a": 1, "undeclared": 2},
    });
    let crd = build_crd_with_spec(json!({
        "type": "object",
        "additionalProperties": {"type": "object", "properties": {"inner": inner}},
    }));
    assert_eq!(
        check::object(&crd, &build_object(json!({"k": {}})), None).unwrap()["spec"],
        json!({"k": {"inner": {"a": 1}}})
    );
}

#[test]
fn object_selects_version_by_api_version_and_requires_name() {
    let mut crd = build_crd_with_spec(json!({"type": "integer"}));
    add_version(&mut crd, json!({"type": "string"}));
    let check_with_field = |field: &str, value: Value| {
        let mut object = build_object(json!(1));
        object[field] = value;
        check::object(&crd, &object, None)
    };
    assert_eq!(
        list_causes(check_with_field("apiVersion", json!("example.com/v2"))),
        build_single_cause("spec", Reason::TypeInvalid)
    );
    assert_eq!(
        list_causes(check_with_field("apiVersion", json!("example.com/v3"))),
        build_single_cause("", Reason::BadRequest)
    );
    assert_eq!(
        list_causes(check_with_field("kind", json!("Other"))),
        build_single_cause("kind", Reason::Invalid)
    );
    assert_eq!(
        list_causes(check_with_field("metadata", json!({}))),
        build_single_cause("metadata.name", Reason::Required)
    );
    let generated = check_with_field(
        "metadata",
        json!({"generateName": "a-", "namespace": "none-for-this-scope", "uid": "1"}),
    );
    assert_eq!(generated.unwrap()["metadata"], json!({"generateName": "a-"}));
}

#[test]
fn lints_reports_findings_that_crd_accepts() {
    let crd =
        build_crd_with_spec(json!({"x-kubernetes-preserve-unknown-fields": true, "properties": {
            "count": {"type": "integer", "maximum": i64::MAX, "anyOf": [{"multipleOf": 0.5}]},
            "empty": {
                "type": "integer",
                "minimum": 1,
                "maximum": 2,
                "exclusiveMinimum": true,
                "exclusiveMaximum": true,
            },
            "host": {"type": "string", "format": "ip", "maxlength": 9},
            "ruled": {"type": "integer", "x-kubernetes-validations": [{"rule": "false"}]},
        }}));
    check::crd(&crd).unwrap();
    assert!(check::lints(&crd).unwrap_err()[0].message.ends_with("did you mean `maxLength`?"));
    assert_eq!(
        list_violation_fields(check::lints(&crd)),
        [
            "~.properties[host].maxlength",
            "~.properties[count].maximum",
            "~.properties[count].anyOf[0].multipleOf",
            "~.properties[empty].minimum",
            "~.properties[host].format",
            "~.properties[ruled].x-kubernetes-validations[0]",
        ]
    );
}

#[test]
fn lints_ignores_contradictory_bounds_used_as_type_tests() {
    let is_integer = json!({"not": {"minimum": 1, "maximum": 0}, "multipleOf": 1});
    check::lints(&build_crd_with_spec(
        json!({"x-kubernetes-int-or-string": true, "anyOf": [is_integer]}),
    ))
    .unwrap();
}

#[test]
fn schema_validates_defaults_examples_and_enum_members() {
    check::schema(&json!({
        "type": "string", "nullable": true, "default": "a", "example": "b", "enum": ["a", "b"],
    }))
    .unwrap();
    let map = json!({
        "type": "object",
        "example": [],
        "additionalProperties": {"type": "integer", "default": "a", "enum": [1, "a"]},
    });
    assert_eq!(
        list_violation_fields(check::schema(&map)),
        ["additionalProperties.default", "example", "additionalProperties.enum[1]"]
            .map(|field| format!("openAPIV3Schema.{field}"))
    );
    let unbounded = json!({
        "type": "array",
        "items": {"type": "string", "x-kubernetes-validations": [{"rule": "self.contains(self)"}]},
    });
    assert_eq!(check::schema(&unbounded).unwrap_err()[0].reason, Reason::Forbidden);
}

#[test]
fn cluster_api_variables_rejects_invalid_names_and_schemas() {
    let text = json!({"type": "string"});
    cluster_api::variables([("a", &text), ("b", &json!({"x-kubernetes-int-or-string": true}))])
        .unwrap();
    assert_eq!(
        list_violation_fields(cluster_api::variables(
            ["a", "", "builtin", "a.b", "a"].map(|name| (name, &text))
        )),
        [1, 2, 3, 4].map(|index| format!("spec.variables[{index}].name"))
    );
    for (schema, field) in [
        (json!({"type": "array", "items": {}}), "items.type"),
        (json!({"type": "array"}), "items"),
        (json!({"type": "string", "nullable": true}), "nullable"),
        (json!({"type": "string", "const": "a"}), "const"),
        (json!({"type": "string", "example": 1}), "example"),
    ] {
        assert_eq!(
            list_violation_fields(cluster_api::variables([("a", schema)])),
            [format!("spec.variables[0].schema.openAPIV3Schema.{field}")]
        );
    }
}

#[test]
fn cluster_api_convert_drops_markers_and_rejects_unsupported_constraints() {
    let convert = |schema| cluster_api::convert(&serde_json::from_value::<Schema>(schema).unwrap());
    let item = json!({
        "type": "object",
        "x-kubernetes-map-type": "atomic",
        "additionalProperties": {"type": "string", "nullable": true},
    });
    assert_eq!(
        json!(
            convert(json!({
                "type": "array",
                "title": "Tags",
                "x-kubernetes-list-type": "set",
                "maxItems": 3,
                "items": item,
            }))
            .unwrap()
        ),
        json!({
            "type": "array",
            "maxItems": 3,
            "items": {"type": "object", "additionalProperties": {"type": "string"}},
        })
    );
    assert_eq!(
        list_violation_fields(convert(
            json!({"type": "number", "minimum": 0.5, "not": {"multipleOf": 2}})
        )),
        ["openAPIV3Schema.minimum", "openAPIV3Schema.not.multipleOf"]
    );
}

#[test]
fn object_does_not_ratchet_item_with_non_scalar_key() {
    let item = json!({
        "type": "object",
        "required": ["k"],
        "properties": {"k": {"x-kubernetes-int-or-string": true}},
    });
    let crd = build_crd_with_spec(json!({
        "type": "array",
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["k"],
        "items": item,
    }));
    let update = |key: Value| {
        check::object(
            &crd,
            &build_object(json!([{"k": key}])),
            Some(&build_object(json!([{"k": key}]))),
        )
    };
    assert_eq!(list_causes(update(json!(true))), []);
    assert_eq!(
        list_causes(update(json!([1]))),
        build_single_cause("spec[0].k", Reason::TypeInvalid)
    );
}
