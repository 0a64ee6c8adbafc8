//! Generates mutants of valid JSON values, which simulate errors in a manifest.

use serde_json::{Value, json};
use std::collections::BTreeMap;

/// Returns every value that differs from one of `examples` by one edit, in a deterministic order.
pub fn generate_mutants(examples: &[Value]) -> Vec<Value> {
    let mut values_by_path: BTreeMap<String, Vec<&Value>> = BTreeMap::new();
    for example in examples {
        visit_nodes(example, "", "", &mut |_, wildcard_path, node| {
            values_by_path.entry(wildcard_path.to_owned()).or_default().push(node)
        });
    }
    let mut mutants = BTreeMap::new();
    for example in examples {
        visit_nodes(example, "", "", &mut |pointer, wildcard_path, node| {
            for replacement in generate_replacements(node, &values_by_path[wildcard_path]) {
                let mut mutant = example.clone();
                *mutant.pointer_mut(pointer).unwrap() = replacement;
                mutants.insert(mutant.to_string(), mutant);
            }
        });
    }
    mutants.into_values().collect()
}

/// Calls `visitor` on `node` and its descendants. `wildcard_path` is the JSON pointer `pointer`
/// without array indices.
fn visit_nodes<'a>(
    node: &'a Value,
    pointer: &str,
    wildcard_path: &str,
    visitor: &mut dyn FnMut(&str, &str, &'a Value),
) {
    visitor(pointer, wildcard_path, node);
    for (key, child) in node.as_object().into_iter().flatten() {
        let escaped_key = key.replace('~', "~0").replace('/', "~1");
        visit_nodes(
            child,
            &format!("{pointer}/{escaped_key}"),
            &format!("{wildcard_path}/{escaped_key}"),
            visitor,
        );
    }
    for (index, child) in node.as_array().into_iter().flatten().enumerate() {
        visit_nodes(child, &format!("{pointer}/{index}"), &format!("{wildcard_path}/"), visitor);
    }
}

/// Returns replacements for `node`. `same_path_values` are the examples' values at its path.
fn generate_replacements(node: &Value, same_path_values: &[&Value]) -> Vec<Value> {
    let mut replacements =
        vec![json!(null), json!(true), json!(7), json!(65), json!(1.5), json!("zzz")];
    replacements.extend([json!([]), json!(["zzz"]), json!([7]), json!({}), json!({"zzz": "zzz"})]);
    replacements.extend(same_path_values.iter().copied().cloned());
    match node {
        Value::Number(_) => {
            replacements.extend([-1, 0, 256, -129, 65536, 1 << 31, 1_i64 << 32].map(Value::from))
        }
        Value::String(_) => replacements.push(json!("")),
        Value::Array(items) => {
            replacements.push(items[..items.len().saturating_sub(1)].into());
            replacements.extend(
                [json!(null), json!("zzz"), json!(77)]
                    .map(|extra_item| items.iter().cloned().chain([extra_item]).collect()),
            );
        }
        Value::Object(fields) => {
            let insert_field = |key: &str, value: &Value| {
                fields
                    .clone()
                    .into_iter()
                    .chain([(key.to_owned(), value.clone())])
                    .collect::<Value>()
            };
            replacements.extend(fields.keys().map(|removed_key| {
                fields.clone().into_iter().filter(|(key, _)| key != removed_key).collect::<Value>()
            }));
            replacements
                .extend([insert_field("zzz", &json!("zzz")), insert_field("zzz", &json!(7))]);
            replacements.extend(
                same_path_values
                    .iter()
                    .filter_map(|other| other.as_object())
                    .flatten()
                    .map(|(key, value)| insert_field(key, value)),
            );
        }
        _ => {}
    }
    replacements
}
