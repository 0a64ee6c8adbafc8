//! Generates random schemas, schema mutations, and values that are mostly valid for a schema.

use crate::string_generator;
use serde_json::{Map, Value, json};
use structural_schema_tests::rng::SeededRng;

const PROPERTY_NAMES: [&str; 6] = ["a", "b", "c", "kind", "metadata", "x-y"];

/// Generates a structural schema nested up to `depth` levels. Its `default` may be invalid.
pub fn generate_schema(rng: &mut SeededRng, depth: usize) -> Value {
    let mut node = match rng.next_index(if depth == 0 { 6 } else { 13 }) {
        0 | 1 => json!({"type": "string"}),
        2 => json!({"type": "string", "format": rng.choose_item(string_generator::FORMATS).0}),
        3 => json!({"type": "integer"}),
        4 => rng.choose_json(&json!([{"type": "number"}, {"type": "number"}, {"type": "boolean"}])),
        5 => rng.choose_json(&json!([
            {"x-kubernetes-int-or-string": true}, {"x-kubernetes-preserve-unknown-fields": true},
        ])),
        6 | 7 => json!({"type": "object", "properties": generate_properties(rng, depth)}),
        8 if rng.next_bool_percent(20) => json!({
            "type": "object", "additionalProperties": rng.next_bool_percent(50),
        }),
        8 => json!({"type": "object", "additionalProperties": generate_schema(rng, depth - 1)}),
        9 | 10 => generate_list_schema(rng, depth),
        11 => json!({
            "x-kubernetes-preserve-unknown-fields": true,
            "properties": generate_properties(rng, depth),
            "items": generate_schema(rng, depth - 1),
        }),
        _ => {
            json!({
                "type": "object", "x-kubernetes-embedded-resource": true,
                "properties": {"a": generate_schema(rng, depth - 1)},
            })
        }
    };
    add_constraints(rng, &mut node, 2);
    if rng.next_bool_percent(15) {
        node["nullable"] = json!(true);
    }
    if rng.next_bool_percent(8) && node.get("x-kubernetes-int-or-string").is_none() {
        node["x-kubernetes-preserve-unknown-fields"] = json!(true);
    }
    if rng.next_bool_percent(12) {
        node["default"] = generate_value(rng, &node);
    }
    node
}

fn generate_properties(rng: &mut SeededRng, depth: usize) -> Value {
    (0..=rng.next_index(3))
        .map(|_| (rng.choose_item(&PROPERTY_NAMES), generate_schema(rng, depth - 1)))
        .collect()
}

fn generate_list_schema(rng: &mut SeededRng, depth: usize) -> Value {
    let mut list = json!({"type": "array", "items": generate_schema(rng, depth - 1)});
    match rng.next_index(3) {
        0 => {
            list["x-kubernetes-list-type"] = json!("set");
            if list["items"]["type"] == "object" {
                list["items"]["x-kubernetes-map-type"] = json!("atomic");
            }
        }
        1 => {
            let fields = json!({
                "a": generate_schema(rng, 0), "b": {"type": "number", "default": 1},
                "c": list["items"],
            });
            list["items"] = json!({"type": "object", "required": ["a"], "properties": fields});
            list["x-kubernetes-list-type"] = json!("map");
            list["x-kubernetes-list-map-keys"] = rng.choose_json(&json!([["a"], ["a", "b"]]));
        }
        _ => {}
    }
    list
}

/// Adds up to two validation keywords to `node`, usually ones that apply to its `type`. If `depth`
/// is positive, may add a junctor.
fn add_constraints(rng: &mut SeededRng, node: &mut Value, depth: usize) {
    for _ in 0..rng.next_index(3) {
        let keywords: &[&str] = match node["type"].as_str().filter(|_| rng.next_bool_percent(90)) {
            Some("string") => &["minLength", "maxLength", "pattern", "pattern", "enum"],
            Some("integer" | "number") => &[
                "minimum",
                "maximum",
                "exclusiveMinimum",
                "exclusiveMaximum",
                "multipleOf",
                "enum",
            ],
            Some("array") => &["minItems", "maxItems"],
            Some("object") => &["minProperties", "maxProperties", "required"],
            _ => &[
                "minLength",
                "maxItems",
                "minProperties",
                "minimum",
                "multipleOf",
                "required",
                "enum",
                "format",
            ],
        };
        let keyword = rng.choose_item(keywords);
        node[keyword] = match keyword {
            "pattern" => json!(string_generator::generate_pattern(rng)),
            "format" => json!(rng.choose_item(string_generator::FORMATS).0),
            "enum" => (0..3).map(|_| generate_value(rng, node)).collect(),
            "required" => json!([rng.choose_item(&PROPERTY_NAMES[..3])]),
            "minimum" | "maximum" | "multipleOf" => {
                rng.choose_json(&json!([0, 1, 2, 3, -1, 0.5, 2.5, 0.1, 1e30, i64::MAX]))
            }
            "exclusiveMinimum" | "exclusiveMaximum" => json!(true),
            _ => json!(rng.next_index(4)),
        };
    }
    if depth > 0 && rng.next_bool_percent(20) {
        let junctor = rng.choose_item(&["allOf", "anyOf", "oneOf", "not"]);
        let branches: Value =
            (0..=rng.next_index(3)).map(|_| generate_junctor_branch(rng, depth - 1)).collect();
        node[junctor] = if junctor == "not" { branches[0].clone() } else { branches };
    }
}

fn generate_junctor_branch(rng: &mut SeededRng, depth: usize) -> Value {
    let mut node = match rng.next_index(8) {
        0 | 1 => json!({
            "properties": {rng.choose_item(&PROPERTY_NAMES[..3]): generate_junctor_branch(rng, 0)},
        }),
        2 => json!({"items": generate_junctor_branch(rng, 0)}),
        3 => rng.choose_json(&json!([
            {"not": {}}, {"not": {"minProperties": 1, "maxProperties": 0}},
            {"additionalProperties": false},
        ])),
        _ => json!({}),
    };
    add_constraints(rng, &mut node, depth);
    node
}

fn generate_untyped_value(rng: &mut SeededRng) -> Value {
    rng.choose_json(&json!([
        null, null, true, 0, 1, 65, 1.0, 1.5, "", "a", "A", [], [null], [{"z": 1}], {}, {"a": null},
        {"z": {"y": 1}},
    ]))
}

/// Generates a value that usually has the types that `schema` declares.
pub fn generate_value(rng: &mut SeededRng, schema: &Value) -> Value {
    if rng.next_bool_percent(8) {
        return generate_untyped_value(rng);
    }
    if schema["enum"].as_array().is_some_and(|members| !members.is_empty())
        && rng.next_bool_percent(60)
    {
        return rng.choose_json(&schema["enum"]);
    }
    let fallback_type = rng.choose_item(&["string", "integer", "object", "array"]);
    match schema["type"].as_str().unwrap_or(fallback_type) {
        "string" => json!(string_generator::generate_string(rng, schema["format"].as_str())),
        "integer" if rng.next_bool_percent(80) => json!(rng.next_index(5)),
        "integer" | "number" => rng.choose_json(&json!([
            0,
            1,
            2,
            -3,
            0.0,
            1.0,
            0.3,
            2.5,
            -1.0000000001,
            1.0000000001,
            1e18,
            1e21,
            i64::MAX,
            u64::MAX
        ])),
        "array" => (0..rng.next_index(4)).map(|_| generate_value(rng, &schema["items"])).collect(),
        "object" => generate_object(rng, schema).into(),
        _ => json!(rng.next_bool_percent(50)),
    }
}

fn generate_object(rng: &mut SeededRng, schema: &Value) -> Map<String, Value> {
    let mut fields = Map::new();
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        fields
            .extend(rng.next_bool_percent(80).then(|| (name.clone(), generate_value(rng, field))));
    }
    if schema.get("additionalProperties").is_some() || rng.next_bool_percent(15) {
        fields.extend((0..rng.next_index(3)).map(|_| {
            (
                rng.choose_item(&["a", "y", "z"]).into(),
                generate_value(rng, &schema["additionalProperties"]),
            )
        }));
    }
    if schema["x-kubernetes-embedded-resource"] == true {
        let invalid_values = json!(["", "a/b/c", "a b", "/", 1, null]);
        for (name, valid_value) in [("apiVersion", "v1"), ("kind", "Pod")] {
            fields.extend(rng.next_bool_percent(95).then(|| {
                (
                    name.into(),
                    if rng.next_bool_percent(92) {
                        json!(valid_value)
                    } else {
                        rng.choose_json(&invalid_values)
                    },
                )
            }));
        }
        fields
            .extend(rng.next_bool_percent(70).then(|| ("metadata".into(), generate_metadata(rng))));
    }
    fields
}

pub fn generate_metadata(rng: &mut SeededRng) -> Value {
    rng.choose_json(&json!([
        null, {}, 1, {"name": "A_"}, {"name": ".."}, {"name": 1}, {"name": "", "z": 1},
        {"generateName": "a%"},
        {"generateName": "a-"}, {"namespace": "a"}, {"namespace": "A"}, {"generation": 0},
        {"generation": -1},
        {"generation": 2.0}, {"labels": {}}, {"labels": {"a/b": "c", "d": null}},
        {"labels": {"a": "-"}},
        {"labels": {"A.b/c": ""}}, {"labels": {"a": 1}}, {"annotations": {"A.b/c": " "}},
        {"annotations": {"": ""}},
        {"finalizers": ["a/b"]}, {"finalizers": ["a b"]},
        {"finalizers": ["orphan", "foregroundDeletion"]},
        {"creationTimestamp": null}, {"creationTimestamp": "2024-01-01T10:00:00.5+01:00"},
        {"deletionTimestamp": "x"},
        {"deletionGracePeriodSeconds": 0}, {"ownerReferences": [{}]},
        {
            "ownerReferences": [
                {
                    "apiVersion": "v1", "kind": "Pod", "name": "a", "uid": "b", "controller": false,
                    "z": 1,
                },
            ],
        },
    ]))
}

/// Sets or removes one keyword in `node` or in one of its descendants.
pub fn mutate_schema(rng: &mut SeededRng, node: &mut Value) {
    let mut children = Vec::new();
    for (keyword, keyword_value) in node.as_object_mut().unwrap() {
        match (keyword.as_str(), keyword_value) {
            ("properties", Value::Object(properties)) => children.extend(properties.values_mut()),
            ("allOf" | "anyOf" | "oneOf", Value::Array(branches)) => children.extend(branches),
            ("items" | "additionalProperties" | "not", child) => children.push(child),
            _ => {}
        }
    }
    children.retain(|child| child.is_object());
    if !children.is_empty() && rng.next_bool_percent(70) {
        let index = rng.next_index(children.len());
        return mutate_schema(rng, children[index]);
    }
    let keywords = node.as_object_mut().unwrap();
    if !keywords.is_empty() && rng.next_bool_percent(15) {
        let keyword = rng.choose_item(&keywords.keys().cloned().collect::<Vec<_>>());
        keywords.remove(&keyword);
        return;
    }
    let int_or_string = json!([{"type": "integer"}, {"type": "string"}]);
    let mutations = json!({
        "type": ["object", "array", "string", "integer", "null", "float", "", ["string"], null],
        "title": ["t", ""], "description": ["d", "", 1], "example": [1, null],
        "externalDocs": [{"url": "u", "z": 1}, {}],
        "nullable": [true, false], "default": [generate_untyped_value(rng)],
        "enum": [[], [null], 1], "required": [[], [null], ["z"]],
        "format": [rng.choose_item(string_generator::FORMATS).0, ""],
        "pattern": [string_generator::generate_pattern(rng)], "uniqueItems": [true, false],
        "maxLength": [-1, 1.0, u64::MAX], "maxProperties": [0], "exclusiveMinimum": [0, false],
        "items": [{}, [], [{"type": "string"}], true, generate_schema(rng, 0)],
        "properties": [
            {}, {"a": null}, {"kind": generate_schema(rng, 0)},
            {"apiVersion": {"type": "string", "default": "a/b/c"}},
            {"metadata": {"type": "object"}},
            {"metadata": {"type": "object", "default": generate_metadata(rng)}},
            {
                "metadata": {
                    "type": "object",
                    "properties": {rng.choose_item(&["name", "labels"]): generate_schema(rng, 1)},
                },
            },
        ],
        "additionalProperties": [true, false, {}, 1, generate_schema(rng, 0)],
        "allOf": [[], [null], [{"anyOf": int_or_string}]],
        "anyOf": [int_or_string, [generate_schema(rng, 0)]],
        "oneOf": [[], int_or_string], "not": [{}, generate_schema(rng, 0)],
        "x-kubernetes-preserve-unknown-fields": [true, false],
        "x-kubernetes-embedded-resource": [true, false],
        "x-kubernetes-int-or-string": [true, false],
        "x-kubernetes-list-type": ["atomic", "set", "map", "bag"],
        "x-kubernetes-list-map-keys": [[], ["a"], ["a", "a"], ["z"]],
        "x-kubernetes-map-type": ["atomic", "granular", ""],
        "x-kubernetes-validations": [
            [], [generate_validation_rule(rng)], [generate_validation_rule(rng)],
            [generate_validation_rule(rng), generate_validation_rule(rng)],
        ],
        rng.choose_item(&["$ref", "id", "$schema"]): ["", "a"], "additionalItems": [false, {}],
        "const": [1],
        rng.choose_item(&["definitions", "patternProperties", "dependencies"]): [{}, {"a": {}}],
    });
    let (keyword, choices) =
        rng.choose_item(&mutations.as_object().unwrap().iter().collect::<Vec<_>>());
    node[keyword] = rng.choose_json(choices);
}

/// Generates an entry of `x-kubernetes-validations` with a simple rule and random options.
pub fn generate_validation_rule(rng: &mut SeededRng) -> Value {
    let rules = [
        "true",
        "false",
        "self == self",
        "self == oldSelf",
        "oldSelf.hasValue()",
        "has(self.a)",
        "true ||\ntrue",
        " ",
    ];
    let mut entry = json!({"rule": rng.choose_item(&rules)});
    let extras = json!([
        {"message": rng.choose_item(&["m", "", " ", "a\nb"])},
        {"messageExpression": rng.choose_item(&["'m'", "1", " "])},
        {"reason": rng.choose_item(&["FieldValueForbidden", "FieldValueDuplicate", "Other", ""])},
        {"optionalOldSelf": rng.next_bool_percent(70)},
        {
            "fieldPath": rng.choose_item(&[
                ".a", ".a.b", "['x-y']", ".z", "a", ".a[0]", ".", "['a'", "['a\\n']",
            ]),
        },
        {}, {},
    ]);
    entry.as_object_mut().unwrap().extend(rng.choose_json(&extras).as_object().unwrap().clone());
    entry
}
