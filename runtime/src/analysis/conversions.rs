//! Detects custom serialization code in a type. Only such code can keep a default value from
//! round-tripping.

use super::json_members::{JsonMember, count_alternatives, get_member};
use crate::shape::cursor::{ShapeCursor, UnwrappedShape};
use crate::shape::summary::MAX_MERGE_DEPTH;
use crate::shape::*;
use serde_json::Value;

/// Whether any value of `shape` may pass through a conversion. Returns true if the search exhausts
/// its budget.
pub(crate) const fn may_contain_conversion(shape: Ref) -> bool {
    let mut budget = 500;
    search_conversion(ShapeCursor::new(shape), DeserializeMode::Value, &mut budget, 0)
}

const fn search_conversion(
    cursor: ShapeCursor,
    mode: DeserializeMode,
    budget: &mut u32,
    level: u8,
) -> bool {
    if *budget == 0 || level == MAX_MERGE_DEPTH || has_conversion_wrapper(cursor.shape, false) {
        return true;
    }
    *budget -= 1;
    let unwrapped = cursor.unwrap_shape();
    if is_from_kubernetes(&unwrapped) {
        return false;
    }
    if has_converted_keys(&unwrapped) {
        return true;
    }
    for_each_member!(for member in (&unwrapped, mode) {
        let (inner, mode) = match member {
            _ if matches!(unwrapped.body, Shape::Any) => return false,
            JsonMember::Key(key) => (key.cursor, DeserializeMode::Value),
            JsonMember::AdditionalProperties(inner) | JsonMember::Items(inner) => {
                (inner, DeserializeMode::Value)
            }
            JsonMember::Merged(inner, mode) => (inner, mode),
            JsonMember::Scalar | JsonMember::Nothing => continue,
        };
        if search_conversion(inner, mode, budget, level + 1) {
            return true;
        }
    });
    false
}

/// Whether any part of `json`, a serialized value of `shape`, may have passed through a conversion.
pub(crate) fn is_value_converted(shape: Ref, json: &Value) -> bool {
    search_converted_value(ShapeCursor::new(shape), DeserializeMode::Value, json, 0)
}

fn search_converted_value(
    cursor: ShapeCursor,
    mode: DeserializeMode,
    json: &Value,
    merge_depth: u8,
) -> bool {
    let unwrapped = cursor.unwrap_shape();
    let mut entries = json.as_object().into_iter().flatten();
    if merge_depth > MAX_MERGE_DEPTH || has_conversion_wrapper(cursor.shape, json.is_null()) {
        return true;
    }
    if is_from_kubernetes(&unwrapped) {
        return false;
    }
    if has_converted_keys(&unwrapped) && entries.next().is_some() {
        return true;
    }
    for_each_member!(for member in (&unwrapped, mode) {
        let is_child_converted =
            |inner, json| search_converted_value(inner, DeserializeMode::Value, json, 0);
        let found = match member {
            JsonMember::Key(key) => {
                json.get(key.name).is_some_and(|value| is_child_converted(key.cursor, value))
            }
            JsonMember::AdditionalProperties(values) => {
                entries.any(|(_, value)| is_child_converted(values, value))
            }
            JsonMember::Items(items) => {
                json.as_array().into_iter().flatten().any(|item| is_child_converted(items, item))
            }
            JsonMember::Merged(inner, mode) => {
                search_converted_value(inner, mode, json, merge_depth + 1)
            }
            JsonMember::Scalar | JsonMember::Nothing => false,
        };
        if found {
            return true;
        }
    });
    false
}

/// Whether a wrapper of `shape` is a conversion. If `is_null`, conversions inside an `Option` are
/// ignored, because `None` bypasses them.
const fn has_conversion_wrapper(shape: Ref, is_null: bool) -> bool {
    if ShapeCursor::new(shape).unwrap_shape().is_cyclic {
        return false;
    }
    let mut shape = shape.get();
    loop {
        shape = match shape {
            Shape::Converted { .. } | Shape::Marked(_, [Marker::Hint(Hint::Declared)]) => {
                return true;
            }
            Shape::Option(_) if is_null => return false,
            Shape::Named(named) => &named.body,
            Shape::Option(inner)
            | Shape::Required(inner)
            | Shape::Marked(inner, _)
            | Shape::Unrolled { inner, .. } => inner.get(),
            Shape::TupleItems(members) => {
                let members = *members;
                for_each!(for member in members {
                    if has_conversion_wrapper(*member, is_null) {
                        return true;
                    }
                });
                return false;
            }
            _ => return false,
        };
    }
}

const fn has_converted_keys(unwrapped: &UnwrappedShape) -> bool {
    matches!(unwrapped.body, Shape::Map { key, .. } if has_conversion_wrapper(*key, false))
}

const fn is_from_kubernetes(unwrapped: &UnwrappedShape) -> bool {
    matches!(unwrapped.owner, Some(named) if named.id >= NamedType::FROM_TABLE)
}
