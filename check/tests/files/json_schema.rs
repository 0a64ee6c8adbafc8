//! Tests `to_json_schemas` with a JSON Schema validator.

use crate::support::{build_crd_with_root, build_crd_with_spec, build_object};
use jsonschema::Validator;
use rand::prelude::*;
use serde_json::{Value, json};
use structural_schema_check::{Checker, to_json_schemas};

/// Builds a validator for the first version of `crd`, which also validates the schema against the
/// meta-schema.
fn build_validator(crd: &Value) -> Validator {
    let schema = to_json_schemas(crd).unwrap().remove(0).schema;
    jsonschema::validator_for(&schema).unwrap_or_else(|error| panic!("{error} in {schema}"))
}

fn is_accepted_strictly(checker: &Checker, object: &Value) -> bool {
    checker.object(object, None).is_ok() && checker.unknown_fields(object).is_ok()
}

#[test]
fn to_json_schemas_returns_one_file_per_served_version() {
    let mut crd = build_crd_with_spec(json!({"type": "object"}));
    let mut version = crd["spec"]["versions"][0].clone();
    for (name, served) in [("v2beta1", true), ("v3", false)] {
        (version["name"], version["served"], version["storage"]) =
            (name.into(), served.into(), false.into());
        crd["spec"]["versions"].as_array_mut().unwrap().push(version.clone());
    }
    let paths: Vec<_> = to_json_schemas(&crd).unwrap().into_iter().map(|file| file.path).collect();
    assert_eq!(
        paths,
        ["example.com/thing_v1.json", "example.com/thing_v2beta1.json"].map(std::path::Path::new)
    );
    crd["spec"]["group"] = "../..".into();
    assert!(to_json_schemas(&crd).is_err());
}

#[test]
fn to_json_schemas_output_rejects_constraint_violations() {
    let is_s3 = json!({"required": ["type"], "properties": {"type": {"enum": ["S3"]}}});
    let validator = build_validator(&build_crd_with_spec(json!({
        "type": "object",
        "required": ["type", "keep"],
        "properties": {
            "type": {"type": "string", "enum": ["S3", "Disk"]},
            "bucket": {"type": "string", "pattern": r"\A(?i)[[:alpha:]]+\z"},
            "keep": {"type": "integer", "minimum": 0, "exclusiveMinimum": true, "default": 7},
            "port": {"x-kubernetes-int-or-string": true},
        },
        "allOf": [{"anyOf": [{"required": ["bucket"]}, {"not": is_s3}]}],
    })));
    for spec in [
        json!({"type": "Disk", "bucket": null, "port": "a"}),
        json!({"type": "S3", "bucket": "aB", "keep": null}),
    ] {
        assert!(validator.is_valid(&build_object(spec.clone())), "{spec}");
    }
    for spec in [
        json!({}),
        json!({"type": "Tape"}),
        json!({"type": "S3"}),
        json!({"type": "S3", "bucket": null}),
        json!({"type": "S3", "bucket": "a1"}),
        json!({"type": "Disk", "kepe": 1}),
        json!({"type": "Disk", "keep": 0}),
        json!({"type": "Disk", "port": true}),
    ] {
        assert!(!validator.is_valid(&build_object(spec.clone())), "{spec}");
    }
}

#[test]
fn to_json_schemas_output_rejects_only_unknown_fields_in_discarded_status() {
    let status = json!({
        "type": "object", "required": ["ready"], "properties": {"ready": {"type": "boolean"}},
    });
    let mut crd = build_crd_with_root(
        json!({"type": "object", "properties": {"spec": {"type": "object"}, "status": status}}),
    );
    crd["spec"]["versions"][0]["subresources"] = json!({"status": {}});
    let (validator, checker) = (build_validator(&crd), Checker::new(&crd).unwrap());
    for status in [json!({}), json!({"ready": 1}), json!(null), json!({"redy": true})] {
        let mut object = build_object(json!({}));
        object["status"] = status;
        assert_eq!(
            validator.is_valid(&object),
            is_accepted_strictly(&checker, &object),
            "{object}"
        );
    }
}

#[test]
fn to_json_schemas_output_accepts_every_object_that_checker_accepts() {
    let mut rng = StdRng::seed_from_u64(1);
    let (mut accepted_count, mut rejected_count, mut detected_count) = (0, 0, 0);
    for _ in 0..1500 {
        let spec = generate_schema(&mut rng, 2);
        let crd = build_crd_with_spec(spec.clone());
        let Ok(checker) = Checker::new(&crd) else { continue };
        let validator = build_validator(&crd);
        for _ in 0..30 {
            let object = build_object(generate_value(&mut rng, &spec, 3));
            if is_accepted_strictly(&checker, &object) {
                accepted_count += 1;
                assert!(validator.is_valid(&object), "{spec}\nrejects {}", object["spec"]);
            } else {
                rejected_count += 1;
                detected_count += usize::from(!validator.is_valid(&object));
            }
        }
    }
    assert!(
        accepted_count > 5000 && detected_count * 10 > rejected_count * 8,
        "{accepted_count} accepted, {detected_count} of {rejected_count} rejections detected"
    );
}

fn choose_value(rng: &mut StdRng, choices: Value) -> Value {
    choices.as_array().unwrap().choose(rng).unwrap().clone()
}

fn merge_keywords(mut schema: Value, keywords: Value) -> Value {
    schema.as_object_mut().unwrap().extend(keywords.as_object().unwrap().clone());
    schema
}

fn generate_limit(rng: &mut StdRng) -> Value {
    choose_value(
        rng,
        json!([
            {},
            {},
            {},
            {"minimum": 0.5},
            {"maximum": -0.5},
            {"minimum": 1, "exclusiveMinimum": true},
            {"multipleOf": 2},
            {"multipleOf": 1},
            {"minLength": 2},
            {"pattern": "(?i)^a"},
            {"pattern": r"\bb"},
            {"format": "date"},
            {"maxItems": 1},
            {"minProperties": 1},
            {"maxProperties": 1},
            {"minProperties": 1, "maxProperties": 0},
            {"minItems": 1, "maxItems": 0},
            {"enum": ["A", "ab"]},
            {"enum": [1, 2]},
            {"enum": [{"a": 1}, true]},
            {"required": ["a"]},
            {"required": ["a", "b"]},
        ]),
    )
}

fn generate_schema(rng: &mut StdRng, depth: usize) -> Value {
    let mut schema = match rng.random_range(0..if depth == 0 { 1 } else { 5 }) {
        0 => choose_value(
            rng,
            json!([
                {"type": "string"}, {"type": "integer"}, {"type": "number"}, {"type": "boolean"},
                {"x-kubernetes-int-or-string": true},
                {"x-kubernetes-preserve-unknown-fields": true},
            ]),
        ),
        1 => json!({"type": "array", "items": generate_schema(rng, depth - 1)}),
        2 => json!({"type": "object", "additionalProperties": generate_schema(rng, depth - 1)}),
        _ => merge_keywords(
            json!({
                "properties": {
                    "a": generate_schema(rng, depth - 1), "b": generate_schema(rng, depth - 1),
                },
            }),
            choose_value(
                rng,
                json!([
                    {"type": "object"},
                    {"type": "object"},
                    {"x-kubernetes-preserve-unknown-fields": true},
                ]),
            ),
        ),
    };
    schema = merge_keywords(schema, generate_limit(rng));
    schema["nullable"] = rng.random_bool(0.3).into();
    if rng.random_bool(0.15) {
        schema["default"] = generate_value(rng, &schema, depth);
    }
    let junctor = generate_junctor(rng, &schema, 2);
    merge_keywords(schema, junctor)
}

fn generate_junctor(rng: &mut StdRng, node: &Value, depth: usize) -> Value {
    match ["allOf", "anyOf", "oneOf", "not"].get(rng.random_range(0..8)).filter(|_| depth > 0) {
        Some(&"not") => json!({"not": generate_branch(rng, node, depth - 1)}),
        Some(keyword) => {
            json!({
                *keyword: [
                    generate_branch(rng, node, depth - 1), generate_branch(rng, node, depth - 1),
                ],
            })
        }
        None => json!({}),
    }
}

fn generate_branch(rng: &mut StdRng, node: &Value, depth: usize) -> Value {
    let mut schema = merge_keywords(generate_limit(rng), generate_junctor(rng, node, depth));
    if let Some(field) = node["properties"].get("a").filter(|_| rng.random()) {
        schema["properties"] = json!({"a": generate_branch(rng, field, depth)});
    }
    if let Some(items) = node.get("items").filter(|_| rng.random()) {
        schema["items"] = generate_branch(rng, items, depth);
    }
    schema
}

/// Generates a value that usually has the type and the fields of `schema`.
fn generate_value(rng: &mut StdRng, schema: &Value, depth: usize) -> Value {
    let scalars = match schema["type"].as_str().filter(|_| rng.random_bool(0.8)) {
        Some("string") => json!(["A", "ab", "b", "2024-01-02", null]),
        Some("integer" | "number") => json!([0, 1, 2, -1, 1.5, null]),
        _ => json!([null, null, true, 0, 1, 65, 0.25, "A", "ab", [], {}, {"a": 1}]),
    };
    if depth == 0 || rng.random_bool(0.15) {
        return choose_value(rng, scalars);
    }
    if let Some(items) = schema.get("items") {
        return (0..rng.random_range(0..3))
            .map(|_| generate_value(rng, items, depth - 1))
            .collect();
    }
    let mut object = json!({});
    for key in ["a", "b"] {
        let Some(field) = schema["properties"].get(key).or(schema.get("additionalProperties"))
        else {
            return choose_value(rng, scalars);
        };
        if rng.random_bool(0.7) {
            object[key] = generate_value(rng, field, depth - 1);
        }
    }
    object
}
