//! Removes undeclared fields.

use crate::diagnostics::path::{LazyPath, PathSegment};
use serde_json::Value;
use structural_schema_types::Schema;
use structural_schema_types::server::is_resource_field;

/// Removes the fields of `value` that `schema` does not declare, and calls `on_pruned` with each
/// path.
pub(crate) fn prune_unknown_fields(
    schema: &Schema,
    value: &mut Value,
    is_resource: bool,
    on_pruned: &mut dyn FnMut(&LazyPath),
) {
    FieldPruner { on_pruned, root_is_resource: is_resource }.prune_value(
        Some(schema),
        value,
        false,
        &LazyPath::ROOT,
    );
}

struct FieldPruner<'a> {
    on_pruned: &'a mut dyn FnMut(&LazyPath),
    root_is_resource: bool,
}

impl FieldPruner<'_> {
    /// Removes the fields of `value` that `schema` does not declare, recursively. If `schema` is
    /// `None`, it removes all fields of an object, unless an enclosing list `preserves_unknown`
    /// fields.
    fn prune_value(
        &mut self,
        schema: Option<&Schema>,
        value: &mut Value,
        preserves_unknown: bool,
        path: &LazyPath,
    ) {
        let preserves_unknown =
            preserves_unknown || schema.is_some_and(|schema| schema.preserve_unknown_fields);
        match value {
            Value::Object(fields) => fields.retain(|key, field| {
                let is_kept = schema
                    .is_some_and(|schema| self.prune_field(schema, key, field, path))
                    || preserves_unknown;
                if !is_kept {
                    (self.on_pruned)(&path.join_field(key));
                }
                is_kept
            }),
            Value::Array(items) => {
                let schema = schema.and_then(|schema| schema.items.as_deref());
                for (index, item) in items.iter_mut().enumerate() {
                    self.prune_value(schema, item, preserves_unknown, &path.join_index(index));
                }
            }
            _ => {}
        }
    }

    /// Prunes inside `field`, and returns whether `parent` declares `key`.
    fn prune_field(
        &mut self,
        parent: &Schema,
        key: &str,
        field: &mut Value,
        path: &LazyPath,
    ) -> bool {
        if (parent.embedded_resource || self.root_is_resource && path.is_root())
            && is_resource_field(key)
        {
            return true;
        }
        let schema = parent.properties.get(key);
        let is_declared = schema.is_some() || parent.additional_properties.is_some();
        if is_declared {
            let step = if schema.is_some() {
                PathSegment::Field(key)
            } else {
                PathSegment::DottedKey(key)
            };
            self.prune_value(schema.or(parent.values()), field, false, &path.join(step));
        }
        is_declared
    }
}
