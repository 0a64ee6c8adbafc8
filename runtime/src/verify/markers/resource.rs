//! Checks whole Kubernetes objects: the root of a custom resource, and resources embedded in it.

use super::metadata::ResourceRole;
use super::target::MarkerTarget;
use super::{check_marker_list, metadata};
use crate::analysis::json_members::{
    JsonMember, count_alternatives, find_key, find_typed_map_values, get_member,
    is_key_always_declared,
};
use crate::analysis::traversal::compute_summary;
use crate::shape::cursor::{ShapeCursor, UnwrappedShape, strip_declared_hint};
use crate::shape::summary::{MAX_MERGE_DEPTH, node_flags};
use crate::shape::*;
use crate::verify::error::message::{CheckResult, LOCATION_PLACEHOLDER};
use structural_schema_types::server::RESOURCE_FIELDS;

pub(crate) const fn check_root(
    resource: &Resource,
    marker: &Marker,
    target: &MarkerTarget,
    marker_index: &mut u16,
) -> CheckResult {
    let cursor = target.unwrapped.cursor;
    const_try!(check_standard_keys(marker, target));
    if target.summary.has_flag(node_flags::NULLABLE) {
        bail!(
            "{here} is the root of a resource and may be null, which the API server does not \
             allow. Remove the `Option`, or the untagged unit variant"
        );
    }
    const_try!(if resource.generated {
        check_reserved_root_keys(cursor)
    } else {
        check_metadata_is_unmarked(cursor)
    });
    const_try!(metadata::check_metadata(cursor, ResourceRole::Root));
    if find_key(cursor, "status").is_some() {
        const_try!(check_root_with_status(target));
    }
    if let Some(name) = resource.name
        && let Shape::Marked(_, markers) = name.get()
        && let Err(error) = check_marker_list(
            markers,
            &MarkerTarget::from_cursor(ShapeCursor::new(name)),
            marker_index,
        )
    {
        return Err(error.substitute_location(&["the name of ", LOCATION_PLACEHOLDER]));
    }
    Ok(())
}

/// Rejects a flattened map in `root`, and a key named `apiVersion`, `kind` or `metadata`. With
/// `no_spec`, the spec's fields are siblings of those keys in the struct that kube generates.
const fn check_reserved_root_keys(root: ShapeCursor) -> CheckResult {
    if compute_summary(root).has_flag(node_flags::CATCH_ALL) {
        bail!(
            "{here} has a flattened map at the root of the resource. serde would read `apiVersion` \
             and `kind` into that map, and kube would write each twice. Remove `#[serde(flatten)]` \
             from the map, or remove `no_spec`"
        );
    }
    for_each!(for field in RESOURCE_FIELDS {
        if find_key(root, field.0).is_some() {
            bail!(
                "{here} has a key `{name}` at the root of the resource, where kube writes its own \
                 `{name}`. Rename the field, or remove `no_spec`",
                name = field.0
            );
        }
    });
    Ok(())
}

const fn check_metadata_is_unmarked(root: ShapeCursor) -> CheckResult {
    if matches!(find_key(root, "metadata"), Some(key)
        if matches!(strip_declared_hint(key.cursor.shape), Shape::Marked(..)))
    {
        bail!(
            "the `metadata` field of {here} has `#[structural(...)]` attributes, but the API \
             server only lets a CRD limit the name. Remove them, and put \
             `#[structural(resource(name(...)))]` on the type"
        );
    }
    Ok(())
}

/// Rejects the root `target` if its schema needs a junctor, a size limit or a map type. With the
/// status subresource, the API server allows only a few keywords at the root.
const fn check_root_with_status(target: &MarkerTarget) -> CheckResult {
    if target.summary.has_flag(node_flags::HAS_BRANCHES) {
        bail!(
            "{here} has an enum, a flattened `Option` or an alias at the root of the resource. \
             Each needs a `oneOf`, which the API server does not allow at the root of a resource \
             with a status. Put those fields under `spec` (remove `no_spec`), or use optional \
             fields and `#[structural(exactly_one_of = [...])]`"
        );
    }
    if let Some(name) = find_key_needing_null_test(&target.unwrapped, DeserializeMode::Value, 0) {
        bail!(
            "the `{name}` of {here} has variants of different JSON types. Server-side apply can \
             store null for such a value, and the API server does not let a resource with a status \
             reject that null. Wrap the enum in a struct, as in `struct Spec { mode: Mode }`, or \
             make every variant an object (write a unit variant as `Name {}`)",
            name
        );
    }
    let mut markers = target.unwrapped.iter_markers();
    while let Some(marker) = markers.next() {
        if let Marker::Count(..) | Marker::MapType(_) = marker {
            bail!(
                "the API server does not allow `{key}` on {here}, the root of a resource with a \
                 status. Remove `{key}`",
                key = marker.get_key()
            );
        }
    }
    Ok(())
}

const fn find_key_needing_null_test(
    unwrapped: &UnwrappedShape,
    mode: DeserializeMode,
    level: u8,
) -> Option<&'static str> {
    for_each_member!(for member in (unwrapped, mode) {
        match member {
            JsonMember::Key(key)
                if key.flags & FieldFlags::OPTIONAL == 0
                    && compute_summary(key.cursor).needs_null_test() =>
            {
                return Some(key.name);
            }
            JsonMember::Merged(cursor, mode) if level < MAX_MERGE_DEPTH => {
                if let Some(name) =
                    find_key_needing_null_test(&cursor.unwrap_shape(), mode, level + 1)
                {
                    return Some(name);
                }
            }
            _ => {}
        }
    });
    None
}

pub(crate) const fn check_embedded(marker: &Marker, target: &MarkerTarget) -> CheckResult {
    const_try!(check_standard_keys(marker, target));
    const_try!(metadata::check_metadata(target.unwrapped.cursor, ResourceRole::Embedded));
    let is_typed =
        is_key_always_declared(&target.unwrapped, DeserializeMode::Value, "apiVersion", 0)
            && is_key_always_declared(&target.unwrapped, DeserializeMode::Value, "kind", 0);
    if !is_typed
        && !matches!(target.unwrapped.find_resource(), Some(Resource { generated: true, .. }))
        && !target.summary.has_flag(node_flags::CATCH_ALL | node_flags::FROM_JSON_SCHEMA)
    {
        bail!(
            "`embedded_resource` makes the API server require `apiVersion` and `kind`, which serde \
             does not write for {here}. Add those two fields to the type, or remove \
             `embedded_resource`"
        );
    }
    Ok(())
}

/// Checks the types of `apiVersion`, `kind` and `metadata`, which the API server adds to every
/// resource regardless of its schema.
const fn check_standard_keys(marker: &Marker, target: &MarkerTarget) -> CheckResult {
    const_try!(target.require_object(marker));
    if find_typed_map_values(&target.unwrapped, DeserializeMode::Value, 0).is_some() {
        bail!(
            "{here} is a Kubernetes resource, and the API server does not allow a resource to be a \
             map. Move the map into a field that is not flattened, or use `serde_json::Value` for \
             its values"
        );
    }
    for_each!(for field in RESOURCE_FIELDS {
        let (name, expected) = (field.0, JsonTypes::from_type(field.1));
        match find_key(target.unwrapped.cursor, name) {
            // The API server replaces the schema of the root's `metadata`, so that field may be
            // untyped.
            Some(key)
                if expected.is(JsonTypes::OBJECT)
                    && matches!(marker, Marker::Resource(_))
                    && compute_summary(key.cursor)
                        .has_flag(node_flags::ANY_JSON | node_flags::FROM_JSON_SCHEMA) => {}
            Some(key) if key.flags & FieldFlags::SERVER_DEFAULT != 0 => bail!(
                "{here} is a Kubernetes resource, so its `{name}` cannot have a `default`. Remove \
                 that attribute",
                name
            ),
            Some(key) if !compute_summary(key.cursor).types.is(expected) => {
                bail!(
                    "{here} is a Kubernetes resource, so its `{name}` must be {expected}. Change \
                     the type of that field, or rename the field",
                    name,
                    expected = expected.describe()
                )
            }
            None if target.summary.has_flag(node_flags::DENIES_UNKNOWN_FIELDS) => {
                bail!(
                    "{here} is a Kubernetes resource, so the API server keeps its `{name}`, which \
                     serde would reject as an unknown key. Add that field, or remove \
                     `deny_unknown_fields`",
                    name
                )
            }
            _ => {}
        }
    });
    Ok(())
}
