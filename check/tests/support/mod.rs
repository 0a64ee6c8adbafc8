//! Builders of small CRDs and objects.
#![allow(dead_code, reason = "each test binary uses some of them")]

use serde_json::{Value, json};
use std::ops::Range;
use structural_schema_check::{Reason, Violations};

/// The path at which the server reports the `spec` argument of [`build_crd_with_spec`].
pub const SPEC_SCHEMA_PATH: &str = "spec.validation.openAPIV3Schema.properties[spec]";

pub fn build_crd_with_root(root: Value) -> Value {
    let mut crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "things.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Cluster",
            "names": {"kind": "Thing", "plural": "things"},
            "versions": [{"name": "v1", "served": true, "storage": true}],
        },
    });
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"] = root;
    crd
}

pub fn build_crd_with_spec(spec: Value) -> Value {
    let mut root = json!({"type": "object"});
    root["properties"]["spec"] = spec;
    build_crd_with_root(root)
}

/// Adds the version `v2` with `spec` to `crd`. It is served, but is not the storage version.
pub fn add_version(crd: &mut Value, spec: Value) {
    let mut second = build_crd_with_spec(spec)["spec"]["versions"][0].take();
    (second["name"], second["storage"]) = (json!("v2"), json!(false));
    crd["spec"]["versions"].as_array_mut().unwrap().push(second);
}

/// Sets `outer[key]` to `inner`, without the clone that `json!` would make.
pub fn set_field(mut outer: Value, key: &str, inner: Value) -> Value {
    outer[key] = inner;
    outer
}

pub fn build_object(spec: Value) -> Value {
    let mut object =
        json!({"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "obj"}});
    object["spec"] = spec;
    object
}

/// Returns the field and the reason of each violation in `result`, with `~` for
/// [`SPEC_SCHEMA_PATH`].
pub fn list_causes<T>(result: Result<T, Violations>) -> Vec<(String, Reason)> {
    result
        .err()
        .into_iter()
        .flatten()
        .map(|violation| (violation.field.replace(SPEC_SCHEMA_PATH, "~"), violation.reason))
        .collect()
}

pub fn build_single_cause(field: &str, reason: Reason) -> Vec<(String, Reason)> {
    vec![(field.to_owned(), reason)]
}

/// Builds the schema that the derive emits for an enum with `deny_unknown_fields` and the tag
/// `type`. The variant `V{index}` requires `a{index}` and allows `b{index}`, inside the field
/// `content` if that is set. If `is_linear`, the schema has one condition for the keys of each
/// variant, as for a large enum. Otherwise each variant lists the keys of all others.
pub fn build_tagged_enum(variant_count: usize, content: Option<&str>, is_linear: bool) -> Value {
    let indices = || 0..variant_count;
    let list_keys = |index| [format!("a{index}"), format!("b{index}")];
    let list_names = |range: Range<usize>| Vec::from_iter(range.map(|index| format!("V{index}")));
    let select =
        |range| json!({"required": ["type"], "properties": {"type": {"enum": list_names(range)}}});
    let nest = |branch| match content {
        Some(content) => json!({"properties": {content: branch}}),
        None => branch,
    };
    let mut branches = Vec::from_iter(indices().map(|index| {
        let mut branch = json!({"required": [format!("a{index}")]});
        if !is_linear {
            let other_keys = indices().filter(|other| *other != index).flat_map(list_keys);
            branch["not"] = build_key_test(other_keys);
        }
        build_implication(select(index..index + 1), nest(branch))
    }));
    if is_linear {
        let exemptions = indices().map(|index| {
            let rejection = nest(json!({"not": build_key_test(list_keys(index))}));
            build_implication(json!({"not": select(index..index + 1)}), rejection)
        });
        branches.push(build_implication(
            select(indices()),
            json!({"allOf": Vec::from_iter(exemptions)}),
        ));
    }
    let fields = indices().flat_map(list_keys).map(|key| (key, json!({"type": "string"})));
    let mut schema = nest(json!({"type": "object", "properties": Value::from_iter(fields)}));
    schema["type"] = json!("object");
    schema["required"] = Value::from_iter(["type"].into_iter().chain(content));
    schema["properties"]["type"] = json!({"type": "string", "enum": list_names(indices())});
    set_field(schema, "allOf", branches.into())
}

pub fn build_implication(condition: Value, consequence: Value) -> Value {
    json!({"anyOf": [consequence, {"not": condition}]})
}

/// Builds a branch that matches an object with one of `keys`.
pub fn build_key_test(keys: impl IntoIterator<Item = impl Into<String>>) -> Value {
    let branches = keys.into_iter().map(|key| json!({"required": [key.into()]}));
    json!({"anyOf": Value::from_iter(branches)})
}
