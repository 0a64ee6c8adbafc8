//! Finds the fields in which two objects of one version differ.

use crate::diagnostics::field_pattern::{FieldPattern, PatternSegment};
use crate::diagnostics::violation::ValueSummary;
use crate::solver::SchemaNode;
use serde_json::Value;
use std::collections::HashMap;

pub(crate) struct Difference<'v> {
    pub field: FieldPattern,
    pub before: Option<&'v Value>,
    pub after: Option<&'v Value>,
    /// Whether the values are lists of the same items in another order.
    pub is_reordering: bool,
}

/// Returns the outermost fields in which `before` and `after`, both values of `root`, differ.
pub(crate) fn find_differences<'v>(
    root: SchemaNode,
    before: &'v Value,
    after: &'v Value,
) -> Vec<Difference<'v>> {
    let mut finder = DifferenceFinder { field: FieldPattern::default(), differences: Vec::new() };
    finder.compare_values(Some(root), Some(before), Some(after));
    finder.differences
}

/// Describes one side of a [`Difference`].
pub(crate) fn describe_value(value: Option<&Value>) -> String {
    match value {
        None => "nothing".into(),
        Some(Value::Array(items)) if items.len() == 1 => "a list of 1 item".into(),
        Some(Value::Array(items)) => format!("a list of {} items", items.len()),
        Some(value) => ValueSummary(value).to_string(),
    }
}

struct DifferenceFinder<'v> {
    field: FieldPattern,
    differences: Vec<Difference<'v>>,
}

impl<'v> DifferenceFinder<'v> {
    fn compare_values(
        &mut self,
        node: Option<SchemaNode>,
        before: Option<&'v Value>,
        after: Option<&'v Value>,
    ) {
        let is_reordering = match (before, after) {
            _ if before == after => return,
            (Some(Value::Object(before)), Some(Value::Object(after))) => {
                let added_names = after.keys().filter(|name| !before.contains_key(*name));
                for name in before.keys().chain(added_names) {
                    let is_map_key = node.is_some_and(|node| {
                        node.get_values().is_some()
                            && node.iter_field_names().all(|declared| declared != name)
                    });
                    let segment = match is_map_key {
                        true => PatternSegment::Values,
                        false => PatternSegment::Field(name.clone()),
                    };
                    self.compare_children(node, segment, before.get(name), after.get(name));
                }
                return;
            }
            (Some(Value::Array(before)), Some(Value::Array(after)))
                if before.len() == after.len() =>
            {
                let pairs = pair_items(before, after);
                for (before, after) in &pairs {
                    self.compare_children(node, PatternSegment::Items, Some(before), Some(after));
                }
                if !pairs.is_empty() {
                    return;
                }
                true
            }
            _ => false,
        };
        let field = self.field.clone();
        self.differences.push(Difference { field, before, after, is_reordering });
    }

    fn compare_children(
        &mut self,
        parent: Option<SchemaNode>,
        segment: PatternSegment,
        before: Option<&'v Value>,
        after: Option<&'v Value>,
    ) {
        let child = parent.and_then(|parent| parent.get_child(&segment));
        self.field.0.push(segment);
        self.compare_values(child, before, after);
        self.field.0.pop();
    }
}

/// Pairs the items to compare in two lists of equal length. The result is empty if only their
/// order differs.
fn pair_items<'v>(before: &'v [Value], after: &'v [Value]) -> Vec<(&'v Value, &'v Value)> {
    let [before_keys, after_keys] =
        [before, after].map(|items| items.iter().map(format_canonical).collect::<Vec<_>>());
    if before_keys == after_keys {
        return before.iter().zip(after).collect();
    }
    let select_unmatched = |items: &'v [Value], keys: &[String], other_keys: &[String]| {
        let mut counts = HashMap::<&str, isize>::new();
        other_keys.iter().for_each(|key| *counts.entry(key).or_default() += 1);
        let mut unmatched = Vec::new();
        for (item, key) in items.iter().zip(keys) {
            let count = counts.entry(key).or_default();
            *count -= 1;
            unmatched.extend((*count < 0).then_some(item));
        }
        unmatched
    };
    let removed = select_unmatched(before, &before_keys, &after_keys);
    removed.into_iter().zip(select_unmatched(after, &after_keys, &before_keys)).collect()
}

/// Formats `value` independently of the order of its items and keys.
fn format_canonical(value: &Value) -> String {
    let mut parts: Vec<_> = match value {
        Value::Array(items) => items.iter().map(format_canonical).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| format!("{name:?}:{}", format_canonical(value)))
            .collect(),
        scalar => return scalar.to_string(),
    };
    parts.sort();
    format!("({})", parts.join(","))
}
