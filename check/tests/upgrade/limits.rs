//! Tests that the work of `upgrade` is bounded, and that a change is unproven if it exceeds the
//! bound.

use super::*;
use serde_json::{Map, json};
use structural_schema_check::ChangeKind;

#[test]
fn upgrade_reports_exponential_pattern_as_unproven() {
    let text = |pattern: &str| json!({"type": "string", "pattern": pattern});
    let changes = compare_specs(text("^[ab]*a[ab]{40}$"), text("^[ab]*a[ab]{40}$|^c"));
    assert_eq!(list_failing_names(&changes), ["unproven:v1:spec"]);
}

/// Tests that a proof which exceeds the step budget gives an `Unproven` change. The schema encodes
/// the pigeonhole principle for 13 pigeons and 12 holes: it is unsatisfiable, but case splitting
/// cannot prove that within the budget.
#[test]
fn upgrade_reports_intractable_junctors_as_unproven() {
    let name = |pigeon: usize, hole: usize| format!("p{pigeon}h{hole}");
    let pairs = (0..13).flat_map(|pigeon| (0..12).map(move |hole| (pigeon, hole)));
    let properties: Map<_, _> = pairs
        .clone()
        .map(|(pigeon, hole)| (name(pigeon, hole), json!({"type": "boolean"})))
        .collect();
    let assignments = (0..13).map(|pigeon| {
        json!({
            "anyOf": Vec::from_iter((0..12).map(|hole| json!({"required": [name(pigeon, hole)]}))),
        })
    });
    let exclusions = pairs.flat_map(|(pigeon, hole)| {
        (0..pigeon)
            .map(move |other| json!({"not": {"required": [name(pigeon, hole), name(other, hole)]}}))
    });
    let old = json!({
        "type": "object",
        "properties": properties,
        "allOf": Vec::from_iter(assignments.chain(exclusions)),
    });
    let mut new = old.clone();
    new["maxProperties"] = json!(100);
    assert_eq!(list_failing_names(&compare_specs(old, new)), ["unproven:v1:spec"]);
}

#[test]
fn upgrade_reports_new_minimum_in_deeply_nested_schema() {
    let nested = |leaf: Value| {
        (0..400).fold(leaf, |inner, _| {
            let mut outer = json!({"type": "object", "required": ["a"]});
            outer["properties"]["a"] = inner;
            outer
        })
    };
    let changes = compare_specs(
        nested(json!({"type": "integer"})),
        nested(json!({"type": "integer", "minimum": 0})),
    );
    assert_eq!((changes.len(), changes[0].kind), (1, ChangeKind::Refused));
}

#[test]
fn upgrade_reports_large_limit_only_if_example_fits_request() {
    let set = |max: Option<u64>| {
        json!({
            "type": "array",
            "x-kubernetes-list-type": "set",
            "items": {"type": "string"},
            "maxItems": max,
        })
    };
    assert_eq!(list_failing_names(&compare_specs(set(None), set(Some(5000)))), ["refused:v1:spec"]);
    assert_eq!(list_failing_names(&compare_specs(set(None), set(Some(1 << 40)))), [""; 0]);
}

#[test]
fn upgrade_reports_every_breaking_change_in_wide_schema() {
    let wide = |field: Value| {
        json!({
            "type": "object",
            "properties": Map::from_iter((0..1000).map(|index| {
                (format!("f{index}"), field.clone())
            })),
        })
    };
    let changes = compare_specs(
        wide(json!({"type": "string"})),
        wide(json!({"type": "string", "minLength": 1})),
    );
    assert_eq!(changes.iter().filter(|change| change.kind == ChangeKind::Refused).count(), 1000);
}

#[test]
fn upgrade_fails_for_new_default_that_exceeds_size_limit() {
    let mut doubling = (0..40).fold(json!({"type": "object"}), |inner, _| {
        let mut outer = json!({"type": "object"});
        outer["properties"]["a"] = json!({"type": "array", "default": [{}, {}], "items": inner});
        outer
    });
    doubling["default"] = json!({});
    let new = json!({"type": "object", "properties": {"added": doubling}});
    assert_eq!(
        list_failing_names(&compare_specs(json!({"type": "object"}), new)),
        ["unproven:v1:spec.added"]
    );
}

/// Asserts that `build_schema(size + 1)` is proved looser than `build_schema(size)`, and that the
/// reverse change has examples.
#[track_caller]
fn assert_loosening_decided(size: usize, build_schema: impl Fn(usize) -> Value) {
    let changes = compare_specs(build_schema(size), build_schema(size + 1));
    assert!(!changes.fails(), "{changes}");
    let changes = compare_specs(build_schema(size + 1), build_schema(size));
    let is_decided = changes.iter().all(|change| change.kind != ChangeKind::Unproven);
    assert!(changes.fails() && is_decided, "{changes}");
}

#[test]
fn upgrade_proves_longer_counted_unicode_pattern_safe() {
    assert_loosening_decided(256, |length| {
        let pattern = format!(r"^[\p{{L}}\p{{Z}}\p{{N}}_]{{1,{length}}}$");
        json!({"type": "string", "pattern": pattern})
    });
}

#[test]
fn upgrade_proves_added_member_of_large_enum_safe() {
    assert_loosening_decided(2000, |count| {
        let members = Vec::from_iter((0..count).map(|index| index.to_string()));
        json!({"type": "string", "enum": members})
    });
}

#[test]
fn upgrade_proves_added_variant_of_large_union_safe() {
    let list_names = |count| Vec::from_iter((0..count).map(|index| format!("v{index}")));
    let build_fields = |count| -> Value {
        list_names(count).into_iter().map(|name| (name, json!({"type": "string"}))).collect()
    };
    assert_loosening_decided(200, |count| {
        let branches = list_names(count).into_iter().map(|name| json!({"required": [name]}));
        let branches = Vec::from_iter(branches);
        json!({"type": "object", "properties": build_fields(count), "oneOf": branches})
    });
    let build_tagged = |count, junctor: &str, build_branch: fn(Value, Value) -> Value| {
        let branches = list_names(count)
            .into_iter()
            .map(|name| build_branch(json!({"tag": {"enum": [name]}}), json!([name])));
        let tag = json!({"type": "string", "enum": list_names(count)});
        json!({
            "type": "object",
            "required": ["tag"],
            "properties": support::set_field(build_fields(count), "tag", tag),
            junctor: Vec::from_iter(branches),
        })
    };
    assert_loosening_decided(200, |count| {
        build_tagged(count, "oneOf", |tag, names| json!({"properties": tag, "required": names}))
    });
    assert_loosening_decided(200, |count| {
        build_tagged(
            count,
            "allOf",
            |tag, names| json!({"anyOf": [{"not": {"properties": tag}}, {"required": names}]}),
        )
    });
}

#[test]
fn upgrade_proves_added_variant_of_closed_enum_safe() {
    for content in [None, Some("value")] {
        for (old_count, is_old_linear, new_count) in
            [(16, false, 17), (20, false, 20), (200, true, 201)]
        {
            let changes = compare_specs(
                support::build_tagged_enum(old_count, content, is_old_linear),
                support::build_tagged_enum(new_count, content, true),
            );
            assert!(!changes.fails(), "{content:?}, {old_count} variants: {changes}");
        }
    }
}

/// The proof for each other variant succeeds, so the search must reach the one that differs.
#[test]
fn upgrade_refuses_key_that_one_variant_no_longer_allows() {
    for content in [None, Some("value")] {
        for index in [0, 9, 15] {
            let mut old = support::build_tagged_enum(16, content, false);
            let mut branch = &mut old["allOf"][index]["anyOf"][0];
            if let Some(content) = content {
                branch = &mut branch["properties"][content];
            }
            branch["not"]["anyOf"].as_array_mut().unwrap().pop();
            let changes = compare_specs(old, support::build_tagged_enum(17, content, true));
            let is_refused = changes.iter().any(|change| change.kind == ChangeKind::Refused);
            assert!(is_refused, "{content:?}, variant {index}: {changes}");
        }
    }
}

#[test]
fn upgrade_confirms_many_changed_defaults() {
    let [old, new] = [1, 2].map(|default| {
        let field = json!({"type": "integer", "default": default});
        let fields = Map::from_iter((0..2000).map(|index| (format!("f{index}"), field.clone())));
        json!({"type": "object", "properties": fields})
    });
    let changes = compare_specs(old, new);
    assert_eq!(changes.iter().filter(|change| change.kind == ChangeKind::Default).count(), 2000);
}
