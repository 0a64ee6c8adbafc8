//! Detects duplicate items in sets and map lists.

use super::correlate::get_list_key;
use super::walk_value;
use crate::diagnostics::path::LazyPath;
use crate::diagnostics::violation::{Reason, ValueSummary, ViolationReport};
use crate::input::to_stored_form;
use serde_json::Value;
use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::Hash;
use structural_schema_types::{ListType, Schema};

pub(crate) fn find_duplicates(schema: &Schema, value: &Value) -> ViolationReport {
    let mut report = ViolationReport::default();
    walk_value(schema, value, &LazyPath::ROOT, &mut |schema, value, path| match (
        schema.list_type,
        value,
    ) {
        (Some(ListType::Set), Value::Array(items)) if items.len() > 1 => {
            for (first, second) in find_duplicate_indices(items.iter().map(normalize_item)) {
                let message = format_args!(
                    "item {first} of this set is also {}",
                    ValueSummary(&items[first])
                );
                report.add_violation(path.join_index(second), Reason::Duplicate, message);
            }
        }
        (Some(ListType::Map), Value::Array(items)) => {
            validate_map_list(schema, items, path, &mut report)
        }
        _ => {}
    });
    report
}

fn validate_map_list(
    schema: &Schema,
    items: &[Value],
    path: &LazyPath,
    report: &mut ViolationReport,
) {
    if let Some(index) = items.iter().position(|item| !item.is_object() && !item.is_null()) {
        return report
            .add_invalid(path.join_index(index), "an item of a map list must be an object");
    }
    if items.len() < 2 {
        return;
    }
    let identities = items.iter().map(|item| match get_list_key(schema, item).as_slice() {
        [key] => vec![key.map(normalize_item)],
        keys => {
            keys.iter().map(|key| key.map(|key| Cow::Owned(to_stored_form(key.clone())))).collect()
        }
    });
    for (first, second) in find_duplicate_indices(identities) {
        let message =
            format_args!("item {first} has the same `{}`", schema.list_map_keys.join("` and `"));
        report.add_violation(path.join_index(second), Reason::Duplicate, message);
    }
}

/// Normalizes `value` for comparison. The server compares containers by their JSON, where 1.0
/// equals 1, and scalars by type and value.
fn normalize_item(value: &Value) -> Cow<'_, Value> {
    if value.is_object() || value.is_array() {
        Cow::Owned(to_stored_form(value.clone()))
    } else {
        Cow::Borrowed(value)
    }
}

/// Returns the indices of the first and second occurrence of each duplicate in `identities`.
fn find_duplicate_indices(
    identities: impl Iterator<Item = impl Hash + Eq>,
) -> impl Iterator<Item = (usize, usize)> {
    let mut seen = HashMap::new();
    identities.enumerate().filter_map(move |(index, identity)| {
        let (first, count) = seen.entry(identity).or_insert((index, 0));
        *count += 1;
        (*count == 2).then_some((*first, index))
    })
}
