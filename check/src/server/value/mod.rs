//! The server's processing of a value, with one module for each step.

pub(crate) mod branch;
mod branch_messages;
pub(crate) mod correlate;
pub(crate) mod defaulting;
pub(crate) mod embedded;
pub(crate) mod keywords;
pub(crate) mod metadata;
pub(crate) mod number;
pub(crate) mod prune;
pub(crate) mod required_passes;
pub(crate) mod uniqueness;

use crate::diagnostics::path::{LazyPath, PathSegment};
use serde_json::Value;
use structural_schema_types::Schema;

/// Returns the path segment and the schema for `key`, which is a property of `schema` or a map key.
pub(crate) fn find_member_schema<'s, 'k>(
    schema: &'s Schema,
    key: &'k str,
) -> Option<(PathSegment<'k>, &'s Schema)> {
    let field = schema.properties.get(key).map(|field| (PathSegment::Field(key), field));
    field.or_else(|| Some((PathSegment::Key(key), schema.values()?)))
}

/// Whether [`walk_value`] visits `value`, which it does for objects, lists and null.
fn is_visited(value: &Value) -> bool {
    matches!(value, Value::Object(_) | Value::Array(_) | Value::Null)
}

/// Calls `visit` on `value`, and then in pre-order on each nested object, list and null that
/// `schema` describes.
fn walk_value(
    schema: &Schema,
    value: &Value,
    path: &LazyPath,
    visit: &mut impl FnMut(&Schema, &Value, &LazyPath),
) {
    visit(schema, value, path);
    match (value, &schema.items) {
        (Value::Object(fields), _) => {
            for (key, field) in fields.iter().filter(|(_, field)| is_visited(field)) {
                if let Some((step, schema)) = find_member_schema(schema, key) {
                    walk_value(schema, field, &path.join(step), visit);
                }
            }
        }
        (Value::Array(items), Some(schema)) => {
            let visited = items.iter().enumerate().filter(|(_, item)| is_visited(item));
            visited
                .for_each(|(index, item)| walk_value(schema, item, &path.join_index(index), visit));
        }
        _ => {}
    }
}

/// Like [`walk_value`], but `visit` may mutate the value or return an error.
fn walk_value_mut<E>(
    schema: &Schema,
    value: &mut Value,
    path: &LazyPath,
    visit: &mut impl FnMut(&Schema, &mut Value, &LazyPath) -> Result<(), E>,
) -> Result<(), E> {
    visit(schema, value, path)?;
    match (value, &schema.items) {
        (Value::Object(fields), _) => {
            fields.iter_mut().filter(|(_, field)| is_visited(field)).try_for_each(|(key, field)| {
                find_member_schema(schema, key).map_or(Ok(()), |(step, schema)| {
                    walk_value_mut(schema, field, &path.join(step), visit)
                })
            })
        }
        (Value::Array(items), Some(schema)) => {
            let mut visited = items.iter_mut().enumerate().filter(|(_, item)| is_visited(item));
            visited.try_for_each(|(index, item)| {
                walk_value_mut(schema, item, &path.join_index(index), visit)
            })
        }
        _ => Ok(()),
    }
}
