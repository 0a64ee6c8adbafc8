//! Drops nulls and applies defaults.

use super::{find_member_schema, walk_value_mut};
use crate::diagnostics::path::LazyPath;
use crate::diagnostics::violation::{Reason, Violations};
use crate::input::measure_json_size;
use serde_json::Value;
use std::convert::Infallible;
use structural_schema_types::Schema;
use structural_schema_types::server::MAX_REQUEST_BYTES;

/// Removes each null field of `value` that is not nullable and has no default.
pub(crate) fn drop_nulls(schema: &Schema, value: &mut Value) {
    // Most objects contain no null, and this check is much faster than a traversal with `schema`.
    if !contains_null(value) {
        return;
    }
    let Ok(()) =
        walk_value_mut::<Infallible>(schema, value, &LazyPath::ROOT, &mut |schema, value, _| {
            let keeps_null = |key: &str| {
                find_member_schema(schema, key)
                    .is_none_or(|(_, field)| field.nullable || field.default.is_some())
            };
            if let Value::Object(fields) = value {
                fields.retain(|key, field| !field.is_null() || keeps_null(key));
            }
            Ok(())
        });
}

/// Calls `visit` for each null field of the resource `value` that fails a server-side apply, which
/// does not run [`drop_nulls`].
#[cfg(feature = "yaml")]
pub(crate) fn visit_rejected_nulls(root: &Schema, value: &Value, visit: &mut dyn FnMut(&LazyPath)) {
    use structural_schema_types::server::is_resource_field;
    // The server validates `metadata` with its own schema, which accepts nulls.
    let mut metadata_schemas = std::collections::HashSet::new();
    super::walk_value(root, value, &LazyPath::ROOT, &mut |schema, value, path| {
        let fields = value.as_object().into_iter().flatten();
        if path.is_root() || schema.embedded_resource {
            metadata_schemas.extend(schema.properties.get("metadata").map(std::ptr::from_ref));
        }
        let is_metadata = metadata_schemas.contains(&std::ptr::from_ref(schema));
        for (key, _) in fields.filter(|(_, field)| field.is_null() && !is_metadata) {
            let is_rejected = match find_member_schema(schema, key) {
                _ if (path.is_root() || schema.embedded_resource) && is_resource_field(key) => {
                    false
                }
                Some((_, field)) if field.nullable => !field.enum_.is_empty(),
                Some((_, field)) => {
                    field.default.is_none() && (field.type_.is_some() || field.int_or_string)
                }
                None => !schema.preserve_unknown_fields && schema.additional_properties.is_none(),
            };
            if is_rejected {
                let segment = find_member_schema(schema, key).map(|(segment, _)| segment);
                visit(&segment.map_or_else(|| path.join_field(key), |segment| path.join(segment)));
            }
        }
    });
}

fn contains_null(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(contains_null),
        Value::Object(fields) => fields.values().any(contains_null),
        scalar => scalar.is_null(),
    }
}

/// Applies the defaults of `schema` to `value` top-down. Nested defaults can grow exponentially, so
/// it fails when they exceed `MAX_REQUEST_BYTES`.
pub(crate) fn apply_defaults(schema: &Schema, value: &mut Value) -> Result<(), Violations> {
    let mut added_bytes = 0;
    walk_value_mut(schema, value, &LazyPath::ROOT, &mut |schema, value, _| {
        if let Some(default) =
            schema.default.as_ref().filter(|_| value.is_null() && !schema.nullable)
        {
            added_bytes += measure_json_size(default);
            *value = default.clone();
        }
        if let Value::Object(fields) = value {
            for (name, field) in &schema.properties {
                if let Some(default) = field.default.as_ref().filter(|_| !fields.contains_key(name))
                {
                    added_bytes += name.len() + 4 + measure_json_size(default);
                    fields.insert(name.clone(), default.clone());
                }
            }
        }
        if added_bytes > MAX_REQUEST_BYTES {
            return Err(Violations::from_document_error(
                Reason::TooLarge,
                "the defaults make the object too large to store",
            ));
        }
        Ok(())
    })
}
