//! Checks the column, scale and selectable paths of `#[kube(...)]` against the root.

use super::resolver::{
    PathResolver, PathResult, PathSyntax, create_any_json_error, create_unknown_field_error,
    split_step,
};
use crate::analysis::json_members::{KeyDeclaration, MemberIter, is_key_always_declared};
use crate::analysis::traversal::compute_summary;
use crate::const_str;
use crate::shape::cursor::{ShapeCursor, UnwrappedShape};
use crate::shape::summary::subtree_flags;
use crate::shape::*;
use crate::verify::error::message::{CheckResult, CompileError};
use structural_schema_types::server::is_resource_field;

#[derive(Clone, Copy)]
pub enum PathUse {
    Column,
    Replicas,
    LabelSelector,
    Selectable,
}

const CHOOSE_FIELD_ADVICE: &str = "Choose such a field";

#[track_caller]
pub const fn check_path(root: Ref, path: &str, purpose: PathUse) {
    if let Err(error) = check_kube_path(ShapeCursor::new(root), path, purpose) {
        error.raise(&[]);
    }
}

const fn check_kube_path(root: ShapeCursor, path: &str, purpose: PathUse) -> CheckResult {
    let (key, syntax) = match purpose {
        PathUse::Column => ("printcolumn", PathSyntax::JsonPath),
        PathUse::Replicas | PathUse::LabelSelector => ("scale", PathSyntax::Dots),
        PathUse::Selectable => ("selectable", PathSyntax::Dots),
    };
    if compute_summary(root).has_flag(subtree_flags::NO_SCHEMA) {
        return Ok(());
    }
    let error = message!("the `{key}` path `{path}`", key, path);
    let is_resource_path =
        matches!(split_step(path, syntax), Some((first, _)) if is_resource_field(first));
    let mut resolver = PathResolver::new(syntax);
    match (resolver.resolve_path(root, path), purpose) {
        (PathResult::UnknownField(step, cursor), _) if !is_resource_path => {
            Err(create_unknown_field_error(error, step, cursor))
        }
        (_, PathUse::Column) => Ok(()),
        (PathResult::Unknown, _) if !is_resource_path => Ok(()),
        (PathResult::Resolved, _) if resolver.passes_any_json => Err(create_any_json_error(error)),
        (PathResult::Resolved, PathUse::Replicas) => check_replicas(error, &resolver, path),
        (PathResult::Resolved, PathUse::LabelSelector) => {
            check_scale(error, &resolver, JsonTypes::STRING)
        }
        (_, PathUse::Replicas | PathUse::LabelSelector) => Err(error
            .append_text(&[" is malformed. The API server only follows steps like `.name` here"])),
        (PathResult::Resolved, PathUse::Selectable) if !is_resource_path => {
            match resolver.end_types {
                JsonTypes::STRING | JsonTypes::INTEGER | JsonTypes::BOOLEAN => Ok(()),
                _ => Err(create_type_error(
                    error,
                    &resolver,
                    "a string, an integer or a boolean",
                    CHOOSE_FIELD_ADVICE,
                )),
            }
        }
        (_, PathUse::Selectable) => Err(error.append_text(&[
            " must resolve, by steps like `.name`, to a field outside `metadata`. ",
            CHOOSE_FIELD_ADVICE,
        ])),
    }
}

/// Returns `error` with the cause if `path` is under `.spec` and a stored object can lack one of
/// its keys, or if `check_scale` fails. The API server defaults a missing replica count to zero in
/// the status, but not in the spec.
const fn check_replicas(error: CompileError, resolver: &PathResolver, path: &str) -> CheckResult {
    match (resolver.missing_key, path.as_bytes()) {
        (Some((key, cause)), [b'.', b's', b'p', b'e', b'c', ..])
            if resolver.end_types.is(JsonTypes::INTEGER) =>
        {
            Err(error.append_text(&[
                " makes `/scale` fail for an object that is stored without `",
                key,
                "`, which can happen because ",
                cause,
            ]))
        }
        _ => check_scale(error, resolver, JsonTypes::INTEGER),
    }
}

/// Returns the cause and the fix if a stored object can lack `key` of `parent` although serde
/// deserializes a value for it. A key that is absent for `None` or in another variant is not
/// reported.
pub(crate) const fn find_missing_key_cause(
    parent: &UnwrappedShape,
    key: &KeyDeclaration,
    is_last: bool,
) -> Option<&'static str> {
    if key.flags & (FieldFlags::ALIAS | FieldFlags::ALIASED) != 0 {
        return Some(
            "the value may be stored under its alias. Remove `#[serde(alias)]` from that field",
        );
    }
    let (value, has_function) =
        (key.cursor.unwrap_shape(), key.flags & FieldFlags::DEFAULT_FUNCTION != 0);
    if key.flags & (FieldFlags::DEFAULTED | FieldFlags::SERVER_DEFAULT) != FieldFlags::DEFAULTED
        || value.optional && !has_function
        || matches!(parent.body, Shape::Map { .. })
    {
        return None;
    }
    Some(if key.flags & FieldFlags::DEFAULT_VALUE == 0 {
        "`no_default`, `no_nested_defaults` or `skip_serializing` keeps its default out of the \
         CRD. Remove that attribute, or remove `#[serde(default)]` to make the field required"
    } else if is_last && key.flags & FieldFlags::MAY_SKIP_SERIALIZING != 0 && !has_function {
        "`skip_serializing_if` keeps a default of zero out of the CRD. Remove \
         `skip_serializing_if` from that field"
    } else if !has_default_in_all_variants(parent, key.name) {
        "the CRD cannot state a default that only some variants have, or one in a flattened \
         `Option`. Move the field out of the enum or the `Option`, or remove `#[serde(default)]` \
         to make it required"
    } else if omits_default(parent, key.name) {
        "`max_properties` or `exactly_one_of` on the struct keeps the default out of the CRD. \
         Remove that attribute, or remove `#[serde(default)]` to make the field required"
    } else if matches!(value.body, Shape::Struct(struct_shape)
        if struct_shape.flags & StructFlags::LOSSY != 0)
    {
        "its type has a field with `skip` or `no_default`, which keeps its default out of the CRD. \
         Remove `#[serde(default)]` to make the field required"
    } else {
        return None;
    })
}

const fn has_default_in_all_variants(parent: &UnwrappedShape, name: &str) -> bool {
    let mut members = MemberIter::new(parent);
    while let Some(key) = members.next_key(name) {
        if key.flags & FieldFlags::DEFAULT_VALUE == 0 {
            return false;
        }
    }
    is_key_always_declared(parent, DeserializeMode::Value, name, 0)
}

const fn omits_default(parent: &UnwrappedShape, name: &str) -> bool {
    let mut markers = parent.iter_markers();
    while let Some(marker) = markers.next() {
        if matches!(marker, Marker::Presence(_, names) if const_str::is_in_list(name, names)) {
            return true;
        }
    }
    parent.get_count_limit(Count::MAX_PROPERTIES).is_some()
}

/// Returns `error` with the cause unless the path of `resolver` passes only through objects and
/// ends in a non-null value of the `expected` type. The API server accepts a CRD with any scale
/// path, and then rejects each object in which it cannot read that path.
const fn check_scale(
    error: CompileError,
    resolver: &PathResolver,
    expected: JsonTypes,
) -> CheckResult {
    if !resolver.end_types.is(expected) {
        let advice = match resolver.end_types {
            JsonTypes::OBJECT if expected.is(JsonTypes::STRING) => {
                "Keep the selector as text, such as `app=web`, in a `String` field"
            }
            _ => CHOOSE_FIELD_ADVICE,
        };
        return Err(create_type_error(error, resolver, expected.describe(), advice));
    }
    if resolver.may_end_in_null {
        return Err(error.append_text(&[
            " resolves to a value that serde may write as null, and the API server rejects an \
             object with null there. Use a type that is never null, or an `Option` of one with \
             `#[serde(skip_serializing_if = \"Option::is_none\")]`",
        ]));
    }
    if !resolver.parent_types.is(JsonTypes::OBJECT) {
        return Err(error.append_text(&[
            " passes through a value that is not always an object, and the API server rejects a \
             resource in which that value is not an object. Move the field out of that enum, or \
             give the enum a `#[serde(tag = \"...\")]`",
        ]));
    }
    Ok(())
}

const fn create_type_error(
    error: CompileError,
    resolver: &PathResolver,
    expected: &str,
    advice: &str,
) -> CompileError {
    // The declared field may have the expected type while a flattened map in another variant
    // accepts any JSON for the same key.
    let verb = if resolver.end_types.is(JsonTypes::ALL) { "may be " } else { "is " };
    error.append_text(&[
        " must resolve to ",
        expected,
        ", but that value ",
        verb,
        resolver.end_types.describe(),
        ". ",
        advice,
    ])
}
