//! Tests the messages for a value that matches no variant of an enum. The schemas have the forms
//! that the derive emits.

mod support;

use serde_json::{Value, json};
use structural_schema_check as check;
use support::{build_crd_with_spec, build_object};

fn list_messages(schema: &Value, value: Value) -> Vec<String> {
    let violations =
        check::object(&build_crd_with_spec(schema.clone()), &build_object(value), None)
            .unwrap_err();
    violations.into_iter().map(|violation| violation.message).collect()
}

/// Builds a branch that matches only the JSON type to which `min{unit}` and `max{unit}` apply.
fn build_type_test(unit: &str) -> Value {
    json!({"not": {format!("min{unit}"): 1, format!("max{unit}"): 0}})
}

#[test]
fn object_names_tagged_variant_and_missing_fields() {
    let variant = |name, constraints| {
        json!({
            "anyOf": [
                constraints, {"not": {"required": ["on"], "properties": {"on": {"enum": [name]}}}},
            ],
        })
    };
    let schema = json!({
        "type": "object",
        "properties": {"on": {"type": "string"}, "with": {"x-kubernetes-int-or-string": true}},
        "allOf": [
            variant("Manual", json!({"not": {"required": ["with"]}})),
            variant("Cron", json!({
                "required": ["with"], "properties": {"with": build_type_test("Length")},
            })),
            variant("Every", json!({"properties": {"with": {"maximum": 60}}})),
        ],
    });
    assert_eq!(
        list_messages(&schema, json!({"on": "Cron"})),
        [
            "`spec` lacks `with`, which the variant `on: Cron` needs",
            "this field is missing (for the variant `on: Cron`)"
        ]
    );
    assert_eq!(
        list_messages(&schema, json!({"on": "Cron", "with": 1})),
        ["`spec.with` must be a string, but is 1 (for the variant `on: Cron`)"]
    );
    assert_eq!(
        list_messages(&schema, json!({"on": "Manual", "with": 1})),
        ["`spec` must not have `with` (for the variant `on: Manual`)"]
    );
    assert_eq!(
        list_messages(&schema, json!({"on": "Every", "with": 61})),
        [
            "61 must be at most 60 (for the variant `on: Every`)",
            "`spec` does not match the variant `on: Every`"
        ]
    );
}

#[test]
fn object_lists_keys_of_externally_tagged_enum() {
    let text = json!({"type": "string"});
    let schema = json!({
        "type": "object",
        "properties": {"a": text, "b": text},
        "oneOf": [{"required": ["a"]}, {"required": ["b"]}],
    });
    assert_eq!(list_messages(&schema, json!({}))[0], "`spec` must have exactly one of `a` or `b`");
    assert_eq!(
        list_messages(&schema, json!({"a": "", "b": ""})),
        ["`spec` has `a` and `b`, but may have only one of them"]
    );
    assert_eq!(
        list_messages(&schema, json!("a"))[1],
        "`spec` must be an object with exactly one of `a` or `b`"
    );
}

#[test]
fn object_describes_type_test_by_type_name() {
    let object = json!({
        "required": ["secret"], "maxProperties": 1, "not": build_type_test("Properties")["not"],
    });
    let untagged = json!({
        "x-kubernetes-preserve-unknown-fields": true,
        "anyOf": [build_type_test("Length"), build_type_test("Items"), object],
    });
    for value in [json!(1), json!({}), json!({"secret": "a", "other": "b"})] {
        let expected =
            "`spec` must be a string, or be a list, or be an object and have only `secret`";
        assert_eq!(list_messages(&untagged, value), [expected]);
    }
    let time = json!({"type": "string", "format": "date-time", "minItems": 1, "maxItems": 0});
    for list in [json!([]), json!([1])] {
        assert_eq!(list_messages(&time, list), ["must be of type string, but is a list"]);
    }
}

#[test]
fn object_describes_fields_forbidden_by_not() {
    let free = json!({"nullable": true, "x-kubernetes-preserve-unknown-fields": true});
    let guarded = |keyword: &str, guard| {
        json!({
            "type": "object", "properties": {"a": free, "b": free}, keyword: guard,
        })
    };
    let is_null = |name: &str| json!({"required": [name], "properties": {name: {"not": {}}}});
    assert_eq!(
        list_messages(
            &guarded("not", json!({"anyOf": [is_null("a"), is_null("b")]})),
            json!({"b": null})
        ),
        ["`spec` has null as `b`, which is not allowed"]
    );
    assert_eq!(
        list_messages(&guarded("not", json!({"required": ["a", "b"]})), json!({"a": 1, "b": 1})),
        ["`spec` must not have `a` and `b` together"]
    );
    let both_or_none = json!([
        {"required": ["a", "b"]}, {"not": {"anyOf": [{"required": ["a"]}, {"required": ["b"]}]}},
    ]);
    assert_eq!(
        list_messages(&guarded("anyOf", both_or_none), json!({"a": 1}))[0],
        "`spec` lacks `b`, which the variant with `a` needs"
    );
}

#[test]
fn object_names_key_of_other_variant_in_large_enum() {
    for is_linear in [false, true] {
        let internal = support::build_tagged_enum(20, None, is_linear);
        assert_eq!(
            list_messages(&internal, json!({"type": "V3", "a3": "", "b5": ""})),
            ["`spec` must not have `b5` (for the variant `type: V3`)"]
        );
        let adjacent = support::build_tagged_enum(20, Some("value"), is_linear);
        assert_eq!(
            list_messages(&adjacent, json!({"type": "V3", "value": {"a3": "", "b5": ""}})),
            ["`spec.value` must not have `b5` (for the variant `type: V3`)"]
        );
    }
}
