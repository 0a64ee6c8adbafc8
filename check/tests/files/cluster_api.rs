//! Tests the limits of ClusterClass variables.

use serde_json::{Value, json};
use structural_schema_check::{Schema, cluster_api};

fn list_invalid_keywords(schema: &Value) -> Vec<String> {
    let violations = cluster_api::variables([("a", schema)]).err().into_iter().flatten();
    violations.map(|violation| violation.field.rsplit('.').next().unwrap().to_owned()).collect()
}

#[test]
fn variables_limits_keywords_only_at_root() {
    type ValueBuilder = fn(usize) -> Value;
    let build_values: [(_, _, ValueBuilder); 4] = [
        ("pattern", 512, |length| "é".repeat(length).into()),
        ("description", 4096, |length| "é".repeat(length).into()),
        ("enum", 100, |count| (0..count).map(|index| index.to_string()).collect()),
        ("x-kubernetes-validations", 100, |count| vec![json!({"rule": "true"}); count].into()),
    ];
    for (keyword, limit, build_value) in build_values {
        let build_schema = |size| json!({"type": "string", keyword: build_value(size)});
        assert_eq!(list_invalid_keywords(&build_schema(limit)), [""; 0]);
        assert_eq!(list_invalid_keywords(&build_schema(limit + 1)), [keyword]);
        let nested = json!({"type": "object", "properties": {"a": build_schema(limit + 1)}});
        assert_eq!(list_invalid_keywords(&nested), [""; 0]);
    }
}

#[test]
fn variables_accepts_unique_items_and_untyped_free_form_value() {
    let items = json!({"x-kubernetes-preserve-unknown-fields": true});
    let schema = json!({"type": "array", "uniqueItems": true, "items": items});
    assert_eq!(list_invalid_keywords(&schema), [""; 0]);
}

#[test]
fn convert_moves_long_root_pattern_into_all_of() {
    let pattern = "a".repeat(513);
    let schema: Schema =
        serde_json::from_value(json!({"type": "string", "pattern": pattern})).unwrap();
    let converted = json!(cluster_api::convert(&schema).unwrap());
    assert_eq!(converted, json!({"type": "string", "allOf": [{"pattern": pattern}]}));
    assert_eq!(list_invalid_keywords(&converted), [""; 0]);
}
