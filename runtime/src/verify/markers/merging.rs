//! Checks the markers that control merging and pruning: list types, map types and
//! `preserve_unknown_fields`.

use super::target::MarkerTarget;
use crate::analysis::json_members::{
    KeyDeclaration, MemberIter, find_typed_map_values, is_key_always_declared,
    may_catch_all_contain,
};
use crate::analysis::traversal::compute_summary;
use crate::schema::{ListType, MapType};
use crate::shape::queries::has_multiple_representations;
use crate::shape::summary::node_flags;
use crate::shape::*;
use crate::verify::error::message::CheckResult;
use crate::verify::error::message_fragments::create_optional_keys_error;

const NON_CANONICAL_CAUSE: &str =
    "serde may write back in another representation, so the API server would treat one item as two";
const NON_CANONICAL_FIX: &str = "Use a `String` or an enum without aliases, or an atomic list. If \
     the value has a conversion that never alters the JSON, add `#[structural(lossless)]` beside \
     that conversion";

pub(crate) const fn check_list_type(
    marker: &Marker,
    name: &str,
    target: &MarkerTarget,
) -> CheckResult {
    match ListType::from_name(name) {
        Some(list_type) => check_list(marker, list_type, target),
        None => {
            bail!("`list_type` on {here} is `{name}`. Use \"atomic\", \"set\" or \"map\"", name)
        }
    }
}

pub(crate) const fn check_map_type(
    marker: &Marker,
    name: &str,
    target: &MarkerTarget,
) -> CheckResult {
    if MapType::from_name(name).is_none() {
        bail!("`map_type` on {here} is `{name}`. Use \"granular\" or \"atomic\"", name);
    }
    target.require_object(marker)
}

pub(crate) const fn check_list(
    marker: &Marker,
    list_type: ListType,
    target: &MarkerTarget,
) -> CheckResult {
    let items = match target.unwrapped.body {
        Shape::List(items, _) => {
            MarkerTarget::from_cursor(target.unwrapped.get_element_cursor(*items))
        }
        Shape::FromJsonSchema(_) => return Ok(()),
        _ => return Err(target.create_type_error("a list", marker)),
    };
    let mut has_keys = false;
    let mut markers = target.unwrapped.iter_markers();
    while let Some(other) = markers.next() {
        let other_type = match other {
            Marker::ListType(name) => ListType::from_name(name),
            Marker::ListMapKeys(_) => Some(ListType::Map),
            _ => None,
        };
        has_keys |= matches!(other, Marker::ListMapKeys(_));
        if matches!(other_type, Some(other_type) if other_type as u8 != list_type as u8) {
            bail!(
                "`{key}` on {here} contradicts `{other}` on the same list (`list_map_keys` implies \
                 the list type \"map\"). Remove one of the two",
                key = marker.get_key(),
                other = other.get_key()
            );
        }
    }
    if matches!(list_type, ListType::Atomic) || items.summary.has_flag(node_flags::FROM_JSON_SCHEMA)
    {
        return Ok(());
    }
    if items.summary.has_flag(node_flags::NULLABLE) {
        bail!(
            "`{key}` on {here} needs items that are never null. Remove the `Option` from the \
             items, or use `list_type = \"atomic\"`",
            key = marker.get_key()
        );
    }
    match (marker, list_type) {
        (_, ListType::Set) if !items.summary.types.is_subset(JsonTypes::SCALAR) => bail!(
            "`list_type = \"set\"` needs strings, numbers or booleans, but each item of {here} is \
             {found}. Server-side apply fails on a set of anything else. Use `list_map_keys = \
             [...]`, or `list_type = \"atomic\"`",
            found = items.summary.types.describe()
        ),
        (_, ListType::Set)
            if matches!(
                target.unwrapped.body,
                Shape::List(_, Collection::Sequence | Collection::Fixed)
            ) && has_multiple_representations(&items.unwrapped, 0) =>
        {
            bail!(
                "`list_type = \"set\"` on {here} has items that {cause}. {fix}",
                cause = NON_CANONICAL_CAUSE,
                fix = NON_CANONICAL_FIX
            )
        }
        (_, ListType::Map) if !has_keys => {
            bail!(
                "`list_type = \"map\"` on {here} needs the fields that identify an item. Add \
                 `list_map_keys = [...]`"
            )
        }
        (Marker::ListMapKeys(names), _) => check_keys(names, &items),
        _ => Ok(()),
    }
}

const fn check_keys(names: &[&str], items: &MarkerTarget) -> CheckResult {
    if names.is_empty() {
        bail!("`list_map_keys` on {here} is empty. Name the fields that identify an item");
    }
    if !items.summary.types.is(JsonTypes::OBJECT)
        || items.summary.has_flag(node_flags::CATCH_ALL)
            && find_typed_map_values(&items.unwrapped, DeserializeMode::Value, 0).is_some()
    {
        let kind = if items.summary.types.is(JsonTypes::OBJECT) {
            "a map"
        } else {
            items.summary.types.describe()
        };
        bail!(
            "`list_map_keys` needs a list of structs, but each item of {here} is {kind}. For \
             unique strings or numbers, use `list_type = \"set\"`",
            kind
        );
    }
    for_each!(for (index, name) in names {
        const_try!(items.check_field_name("list_map_keys", names, index, "the items"));
        let mut members = MemberIter::new(&items.unwrapped);
        let is_shared = members.next_key(name).is_some() && members.next_key(name).is_some();
        let is_in_every_item =
            is_key_always_declared(&items.unwrapped, DeserializeMode::Value, name, 0)
                && !(items.summary.has_flag(node_flags::CATCH_ALL)
                    && may_catch_all_contain(&items.unwrapped, DeserializeMode::Value, name, 0));
        members = MemberIter::new(&items.unwrapped);
        while let Some(key) = members.next_key(name) {
            if let Some((cause, fix)) = find_list_key_error(&key, is_shared, is_in_every_item) {
                bail!(
                    "`list_map_keys` on {here} names `{name}`, which {cause}. {fix}",
                    name,
                    cause,
                    fix
                );
            }
        }
    });
    Ok(())
}

/// Returns the cause and the fix if `key` is not valid as a list map key.
const fn find_list_key_error(
    key: &KeyDeclaration,
    is_shared: bool,
    is_in_every_item: bool,
) -> Option<(&'static str, &'static str)> {
    let summary = compute_summary(key.cursor);
    Some(if !summary.types.is_subset(JsonTypes::SCALAR) || summary.types.is(JsonTypes::NONE) {
        ("is not a string, a number or a boolean", "Choose a field that is")
    } else if summary.has_flag(node_flags::NULLABLE) {
        (
            "may be null or missing",
            "Remove the `Option` from that field, and add `#[serde(default)]` if the field may be \
             omitted",
        )
    } else if key.flags & (FieldFlags::ALIAS | FieldFlags::ALIASED) != 0 {
        ("has an alias, so an item may lack this name", "Remove the alias, or choose another field")
    } else if has_multiple_representations(&key.cursor.unwrap_shape(), 0) {
        (NON_CANONICAL_CAUSE, NON_CANONICAL_FIX)
    } else if key.flags & FieldFlags::LOSSY_SKIP != 0 {
        (
            "serde may omit with a value other than its default",
            "Remove `skip_serializing_if`, or choose another field",
        )
    } else if !is_in_every_item {
        (
            "only some of the items' variants have",
            "Add the field to every variant, or choose another field",
        )
    } else if key.flags & FieldFlags::OPTIONAL != 0
        && (!has_default(key) || is_shared && key.flags & FieldFlags::MAY_SKIP_SERIALIZING != 0)
    {
        (
            "is optional and has no default in the CRD",
            "Make the field required, or give the field a default that can be in the CRD",
        )
    } else {
        return None;
    })
}

const fn has_default(key: &KeyDeclaration) -> bool {
    key.flags & FieldFlags::STATED_DEFAULT != 0
        || matches!(
            key.cursor.shape.get(),
            Shape::Marked(_, [Marker::Hint(Hint::Default { .. }), ..])
        )
}

pub(crate) const fn check_preserve_unknown_fields(
    marker: &Marker,
    target: &MarkerTarget,
) -> CheckResult {
    if target.summary.has_flag(node_flags::ANY_JSON) {
        return Ok(());
    }
    const_try!(target.require_object(marker));
    if find_typed_map_values(&target.unwrapped, DeserializeMode::Value, 0).is_some() {
        bail!(
            "`preserve_unknown_fields` has no effect on {here}, because a map preserves all its \
             keys. To keep unknown fields in each value, write `values(preserve_unknown_fields)`"
        );
    }
    if target.summary.has_flag(node_flags::DENIES_UNKNOWN_FIELDS)
        && !matches!(target.unwrapped.body, Shape::Enum(_))
    {
        bail!(
            "`preserve_unknown_fields` on {here} would store keys that serde rejects (through \
             `deny_unknown_fields`, or as a map keyed by an enum). Remove \
             `preserve_unknown_fields` or `deny_unknown_fields`"
        );
    }
    if target.summary.has_flag(node_flags::TOO_MANY_OPTIONAL_KEYS) {
        Err(create_optional_keys_error())
    } else {
        Ok(())
    }
}
