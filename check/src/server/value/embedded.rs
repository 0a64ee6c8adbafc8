//! Coerces and validates the `apiVersion`, `kind` and `metadata` of resources.

use super::metadata::{self, MetadataOwner};
use super::{walk_value, walk_value_mut};
use crate::diagnostics::path::LazyPath;
use crate::diagnostics::violation::{ViolationReport, Violations};
use crate::input::{normalize_whole_floats, to_stored_form};
use serde_json::Value;
use structural_schema_types::Schema;
use structural_schema_types::name_syntax::{self, NameResult};

/// Coerces every embedded resource in `value`.
pub(crate) fn coerce_embedded_resources(
    schema: &Schema,
    value: &mut Value,
    on_pruned: &mut dyn FnMut(&LazyPath),
) -> Result<(), Violations> {
    walk_value_mut(schema, value, &LazyPath::ROOT, &mut |schema, value, path| {
        if schema.embedded_resource { coerce_resource(value, path, on_pruned) } else { Ok(()) }
    })
}

/// Prunes the metadata of `resource` to the fields that the server stores. Fails if it cannot be
/// decoded.
pub(crate) fn coerce_resource(
    resource: &mut Value,
    path: &LazyPath,
    on_pruned: &mut dyn FnMut(&LazyPath),
) -> Result<(), Violations> {
    for name in ["apiVersion", "kind"] {
        if resource.get(name).is_some_and(|field| !field.is_string()) {
            return Err(Violations::from_non_string(path.join_field(name)));
        }
    }
    if let Some(metadata) = resource.get_mut("metadata") {
        normalize_whole_floats(metadata);
        metadata::coerce_metadata(metadata, &path.join_field("metadata"), on_pruned)?;
    }
    Ok(())
}

/// Validates every embedded resource in `value`.
pub(crate) fn validate_embedded_resources(
    schema: &Schema,
    value: &Value,
    path: &LazyPath,
    report: &mut ViolationReport,
) {
    walk_value(schema, value, path, &mut |schema, value, path| {
        if schema.embedded_resource {
            validate_resource(value, path, report);
        }
    });
}

pub(crate) fn validate_resource(resource: &Value, path: &LazyPath, report: &mut ViolationReport) {
    let Value::Object(fields) = resource else { return };
    for (name, check) in [
        ("apiVersion", name_syntax::validate_api_version as fn(&str) -> NameResult),
        ("kind", name_syntax::validate_kind),
    ] {
        match fields.get(name) {
            Some(Value::String(text)) => {
                report.add_name_error(path.join_field(name), text, check(text))
            }
            Some(_) => report.add_invalid(path.join_field(name), "must be a string"),
            None => report
                .add_required(path.join_field(name), "an embedded resource requires this field"),
        }
    }
    let path = path.join_field("metadata");
    // A default may have been applied since the resource was coerced.
    let mut coerced = to_stored_form(resource["metadata"].clone());
    match metadata::coerce_metadata(&mut coerced, &path, &mut |_| {}) {
        Ok(()) => metadata::validate_metadata(&coerced, MetadataOwner::Embedded, &path, report),
        Err(violations) => report.add_invalid(path, &violations[0].message),
    }
}
