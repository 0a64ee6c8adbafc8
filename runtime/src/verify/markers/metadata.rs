//! Checks the type of a resource's `metadata`. The API server round-trips that value through
//! `ObjectMeta` regardless of the schema: it drops unknown keys and empty values, and preserves
//! `ObjectMeta` keys that the schema omits.

use crate::analysis::json_members::{
    JsonMember, KeyDeclaration, MemberIter, count_alternatives, get_member,
};
use crate::analysis::traversal::compute_summary;
use crate::const_str;
use crate::shape::cursor::{ShapeCursor, UnwrappedShape};
use crate::shape::summary::{MAX_MERGE_DEPTH, node_flags};
use crate::shape::*;
use crate::verify::error::message::{CheckResult, CompileError};
use structural_schema_types::server::METADATA_FIELDS;

#[derive(Clone, Copy)]
pub(crate) enum ResourceRole {
    /// The root of a custom resource, whose schema may not limit the keys of its `metadata`.
    Root,
    Embedded,
}

pub(crate) const fn check_metadata(resource: ShapeCursor, role: ResourceRole) -> CheckResult {
    let mut members = MemberIter::new(&resource.unwrap_shape());
    while let Some(metadata) = members.next_key("metadata") {
        let summary = compute_summary(metadata.cursor);
        if summary.has_flag(node_flags::DENIES_UNKNOWN_FIELDS) {
            return Err(create_metadata_error(&[
                "rejects unknown keys, but the API server keeps all the keys of `ObjectMeta`",
            ]));
        }
        if !summary.has_flag(node_flags::ANY_JSON | node_flags::FROM_JSON_SCHEMA) {
            const_try!(check_keys(
                &metadata.cursor.unwrap_shape(),
                DeserializeMode::Value,
                role,
                0
            ));
        }
    }
    Ok(())
}

const fn check_keys(
    unwrapped: &UnwrappedShape,
    mode: DeserializeMode,
    role: ResourceRole,
    level: u8,
) -> CheckResult {
    for_each_member!(for member in (unwrapped, mode) {
        match member {
            JsonMember::Key(key) => const_try!(check_key(&key, role)),
            JsonMember::Merged(cursor, mode) if level < MAX_MERGE_DEPTH => {
                const_try!(check_keys(&cursor.unwrap_shape(), mode, role, level + 1))
            }
            JsonMember::AdditionalProperties(values) if !values.unwrap_shape().is_any_json() => {
                return Err(create_metadata_error(&[
                    "is a map, and the API server keeps only the keys of `ObjectMeta` there",
                ]));
            }
            _ => {}
        }
    });
    Ok(())
}

const fn check_key(key: &KeyDeclaration, role: ResourceRole) -> CheckResult {
    let Some((types, element_types)) = get_object_meta_field_types(key.name) else {
        return Err(create_metadata_error(&[
            "has the key `",
            key.name,
            "`, which the API server drops, since `ObjectMeta` has none",
        ]));
    };
    let (unwrapped, summary) = (key.cursor.unwrap_shape(), compute_summary(key.cursor));
    let inner = match unwrapped.body {
        Shape::List(inner, _) | Shape::Map { value: inner, .. } => {
            Some(unwrapped.get_element_cursor(*inner))
        }
        _ => None,
    };
    let element_types_match = match inner {
        Some(inner) => compute_summary(inner).types.is(element_types),
        None => element_types.is(JsonTypes::NONE),
    };
    let types_match = summary.types.is(types) && element_types_match;
    if !types_match && !summary.has_flag(node_flags::ANY_JSON | node_flags::FROM_JSON_SCHEMA) {
        return Err(create_metadata_error(&[
            "gives `",
            key.name,
            "` another type than `ObjectMeta` does",
        ]));
    }
    let is_root = matches!(role, ResourceRole::Root);
    if is_root
        && (has_constraints(&unwrapped)
            || matches!(inner, Some(inner) if has_constraints(&inner.unwrap_shape())))
    {
        return Err(create_metadata_error(&[
            "limits `",
            key.name,
            "`, which the API server does not allow at the root of a CRD",
        ])
        .append_text(&[", and limit the name with `#[structural(resource(name(...)))]`"]));
    }
    let is_required =
        key.flags & FieldFlags::OPTIONAL == 0 && !summary.has_flag(node_flags::OPTIONAL);
    let is_always_stored = const_str::are_equal(key.name, "name")
        || !is_root && matches!(unwrapped.get_count_limit(Count::MIN_LENGTH), Some(1..));
    if is_required && !is_always_stored {
        return Err(create_metadata_error(&[
            "requires `",
            key.name,
            "`, which the API server omits when empty",
        ]));
    }
    Ok(())
}

/// Returns the JSON type of the `ObjectMeta` field `name`, and that of its items or values.
const fn get_object_meta_field_types(name: &str) -> Option<(JsonTypes, JsonTypes)> {
    for_each!(for field in METADATA_FIELDS {
        if const_str::are_equal(name, field.name) {
            let element_types = if let Some(element_types) = field.contents {
                JsonTypes::from_type(element_types)
            } else {
                JsonTypes::NONE
            };
            return Some((JsonTypes::from_type(field.type_), element_types));
        }
    });
    None
}

const fn has_constraints(unwrapped: &UnwrappedShape) -> bool {
    let mut markers = unwrapped.iter_markers();
    while let Some(marker) = markers.next() {
        if marker.is_limit() || marker.is_rule() {
            return true;
        }
    }
    matches!(unwrapped.body, Shape::Enum(_))
}

const fn create_metadata_error(cause: &[&str]) -> CompileError {
    message!("{here} is a Kubernetes resource whose `metadata` ")
        .append_text(cause)
        .append_text(&[". Use `MinimalObjectMeta` or `ObjectMeta` for `metadata`"])
}
