//! Determines whether a rule can read a key that several variants declare. The variants share one
//! schema node for that key, and CEL uses the type of that node.

use super::key_groups::{ARENA_CAPACITY, GroupArena, ListHead};
use crate::analysis::id_set::IdSet;
use crate::analysis::json_members::find_typed_map_values;
use crate::analysis::shape_comparison::{are_equal_with_nullability, are_schemas_equal};
use crate::const_str::hash_string;
use crate::shape::cursor::{ShapeCursor, UnwrappedShape};
use crate::shape::summary::MAX_MERGE_DEPTH;
use crate::shape::*;

/// The maximum depth to which the types of one key may differ. It keeps recursion within the const
/// evaluator's stack limit.
const MAX_LEVELS: u8 = 8;

#[derive(Clone, Copy)]
pub(super) enum KeySharing {
    /// Only one variant declares the key, or all declarations have the same type.
    SameType,
    DifferentTypes,
    /// The shared node or a descendant loses a type, a format or a list type that the rule needs.
    Unreadable,
}

/// The [`KeySharing`] of each key of one object.
pub(super) struct SharedKeys {
    /// For each key that is not `SameType`, the hash of its name, seeded with its `KeySharing`.
    hashes: IdSet<ARENA_CAPACITY>,
    is_empty: bool,
}

impl SharedKeys {
    /// Classifies each key that several variants of `object` declare. Returns `None` if the
    /// variants have too many keys.
    pub const fn from_object(object: &UnwrappedShape) -> Option<SharedKeys> {
        let mut shared_keys = SharedKeys { hashes: IdSet::new(), is_empty: true };
        if has_unique_keys(object) {
            return Some(shared_keys);
        }
        let mut arena = GroupArena::new();
        let objects = arena.prepend_value(object.cursor, None);
        let mut groups = arena.group_keys(objects);
        while let Some(group) = arena.pop_group(&mut groups) {
            let sharing = match group.has_several_values {
                true if has_type_conflict(&mut arena, group.values, 0) => KeySharing::Unreadable,
                true if !are_all_equal(&arena, group.values) => KeySharing::DifferentTypes,
                _ => continue,
            };
            shared_keys.hashes.insert(hash_string(sharing as u64, group.name));
            shared_keys.is_empty = false;
        }
        if arena.has_overflowed { None } else { Some(shared_keys) }
    }

    pub const fn get_sharing(&self, name: &str) -> KeySharing {
        let candidates = &[KeySharing::DifferentTypes, KeySharing::Unreadable];
        if !self.is_empty {
            for_each!(for sharing in candidates {
                if self.hashes.contains(hash_string(*sharing as u64, name)) {
                    return *sharing;
                }
            });
        }
        KeySharing::SameType
    }
}

/// Whether the kind of `object` guarantees that it declares each key once.
const fn has_unique_keys(object: &UnwrappedShape) -> bool {
    match object.body {
        Shape::Enum(owner) => matches!(owner.tagging, Tagging::External) && !owner.has_untagged(),
        _ => object.is_struct_without_flatten(),
    }
}

/// Whether all `values` have equal schemas, ignoring those that are always null.
const fn are_all_equal(arena: &GroupArena, mut values: ListHead) -> bool {
    let mut first = None;
    while let Some(value) = arena.pop_value(&mut values) {
        if matches!(value.body, Shape::Null) {
            continue;
        }
        if first.is_none() {
            first = Some(value);
        }
        if !are_schemas_equal(first.as_ref().unwrap(), &value) {
            return false;
        }
    }
    true
}

/// Whether one schema node for all `values` loses a property that a rule needs.
const fn has_type_conflict(arena: &mut GroupArena, values: ListHead, level: u8) -> bool {
    let (mut types, mut requires_equality) = (JsonTypes::NONE, level > MAX_LEVELS);
    let (mut has_set, mut has_sequence) = (false, false);
    let (mut remaining, mut items) = (values, None);
    while let Some(value) = arena.pop_value(&mut remaining) {
        types = types.or(get_json_types(&value, 0));
        match value.body {
            Shape::String(StringType { equivalence, .. }) => {
                requires_equality |=
                    matches!(equivalence, StringEquivalence::Timestamp(_) | StringEquivalence::Uuid)
            }
            Shape::List(item_shape, collection) => {
                has_set |= matches!(collection, Collection::Set);
                has_sequence |= !matches!(collection, Collection::Set);
                items = arena.prepend_value(value.get_element_cursor(*item_shape), items);
            }
            _ => {
                requires_equality |=
                    find_typed_map_values(&value, DeserializeMode::Value, 0).is_some()
            }
        }
    }
    if requires_equality || types.is_untyped() {
        return !are_all_equal(arena, values);
    }
    if has_set && (has_sequence || !are_all_equal(arena, items)) {
        return true;
    }
    if items.is_some() {
        return has_type_conflict(arena, items, level + 1);
    }
    if types.is(JsonTypes::OBJECT) {
        let mut groups = arena.group_keys(values);
        while let Some(group) = arena.pop_group(&mut groups) {
            if has_type_conflict(arena, group.values, level + 1) {
                return true;
            }
        }
    }
    false
}

/// Whether each key of `object` has the same type and nullability in all variants that declare it.
pub(super) const fn has_uniform_key_types(object: ShapeCursor) -> bool {
    let mut arena = GroupArena::new();
    let objects = arena.prepend_value(object, None);
    let mut groups = arena.group_keys(objects);
    while let Some(group) = arena.pop_group(&mut groups) {
        let first = arena.pop_value(&mut { group.values }).unwrap();
        let mut remaining = group.values;
        while let Some(value) = arena.pop_value(&mut remaining) {
            if !are_equal_with_nullability(first.cursor, value.cursor) {
                return false;
            }
        }
    }
    !arena.has_overflowed
}

/// Returns the JSON types of `unwrapped` without reading a summary.
pub(crate) const fn get_json_types(unwrapped: &UnwrappedShape, level: u8) -> JsonTypes {
    match unwrapped.body {
        Shape::Null => JsonTypes::NONE,
        Shape::Boolean => JsonTypes::BOOLEAN,
        Shape::Integer(_) => JsonTypes::INTEGER,
        Shape::Float(_) => JsonTypes::NUMBER,
        Shape::String(_) => JsonTypes::STRING,
        Shape::List(..) => JsonTypes::LIST,
        Shape::Map { .. } | Shape::Struct(_) => JsonTypes::OBJECT,
        Shape::Enum(owner) if level < MAX_MERGE_DEPTH => {
            let mut types = JsonTypes::NONE;
            for_each!(for variant in owner.variants {
                types = types.or(match *variant {
                    Variant { content: Some(content), flags: VariantFlags::UNTAGGED, .. } => {
                        get_json_types(&ShapeCursor::new(content).unwrap_shape(), level + 1)
                    }
                    Variant { content: None, flags: VariantFlags::UNTAGGED, .. } => JsonTypes::NONE,
                    Variant { content: None, .. } if matches!(owner.tagging, Tagging::External) => {
                        JsonTypes::STRING
                    }
                    _ => JsonTypes::OBJECT,
                });
            });
            types
        }
        _ => JsonTypes::ALL,
    }
}
