//! Decomposes a shape into the members of its JSON value: keys, items, map values and flattened
//! shapes. An enum has one sequence of members for each variant.

use super::traversal::compute_summary;
use crate::const_str;
use crate::shape::cursor::{ShapeCursor, UnwrappedShape};
use crate::shape::map_keys::{MapKeys, classify_map_keys};
use crate::shape::queries::is_null_only_for_none;
use crate::shape::summary::MAX_MERGE_DEPTH;
use crate::shape::summary::{Summary, node_flags};
use crate::shape::*;

pub(crate) enum JsonMember {
    Key(KeyDeclaration),
    /// A shape that is merged into the same JSON value.
    Merged(ShapeCursor, DeserializeMode),
    /// The values of a map.
    AdditionalProperties(ShapeCursor),
    Items(ShapeCursor),
    /// A value that is neither an object nor a list.
    Scalar,
    Nothing,
}

#[derive(Clone, Copy)]
pub(crate) struct KeyDeclaration {
    pub name: &'static str,
    pub cursor: ShapeCursor,
    /// The flags of the [`Field`].
    pub flags: u16,
}

impl KeyDeclaration {
    /// Whether serde may read a value under this key and write back a different value or none.
    pub const fn may_drop_value(&self) -> bool {
        self.flags & (FieldFlags::LOSSY_SKIP | FieldFlags::SKIP_DESERIALIZING) != 0
            || self.flags & FieldFlags::CUSTOM_SKIP != 0 && self.cursor.unwrap_shape().optional
    }

    /// Whether serde may write null under this key. `summary` is that of the key's value.
    pub const fn writes_null(&self, summary: &Summary) -> bool {
        let omits_null = self.flags & FieldFlags::SKIPS_NONE != 0
            && (summary.types.is(JsonTypes::NONE) || is_null_only_for_none(self.cursor.shape));
        summary.has_flag(node_flags::NULLABLE) && !omits_null
    }
}

pub(crate) const ANY: ShapeCursor = ShapeCursor::new(Ref::new(&Shape::Any));
const NULL: Ref = Ref::new(&Shape::Null);
pub(crate) const TAG: Ref = Ref::new(&Shape::Marked(
    Ref::new(&Shape::String(&StringType::unconstrained("tag"))),
    &[Marker::Discriminants(&[])],
));

pub(crate) const fn count_alternatives(unwrapped: &UnwrappedShape) -> usize {
    match unwrapped.body {
        Shape::Enum(owner) => owner.variants.len(),
        _ => 1,
    }
}

/// Returns the member at `index` in `alternative`, or `None` past the last member.
pub(crate) const fn get_member(
    unwrapped: &UnwrappedShape,
    mode: DeserializeMode,
    alternative: usize,
    index: usize,
) -> Option<JsonMember> {
    Some(match unwrapped.body {
        Shape::Struct(struct_shape) if index < struct_shape.fields.len() => {
            match struct_shape.fields[index] {
                Field { shape, flags, .. } if flags & FieldFlags::FLATTEN != 0 => {
                    JsonMember::Merged(ShapeCursor::new(shape), DeserializeMode::Flatten)
                }
                Field { name, shape, flags } => create_key_member(name, shape, flags),
            }
        }
        Shape::Enum(owner) => {
            return get_variant_member(owner, &owner.variants[alternative], mode, index);
        }
        Shape::Map { key, value } => match classify_map_keys(*key) {
            MapKeys::Listed(names) if index < names.len() => JsonMember::Key(KeyDeclaration {
                name: names[index].name,
                cursor: unwrapped.get_element_cursor(*value),
                flags: FieldFlags::DEFAULTED | FieldFlags::MAY_SKIP_SERIALIZING,
            }),
            MapKeys::Listed(_) => return None,
            _ if index > 0 => return None,
            _ => JsonMember::AdditionalProperties(unwrapped.get_element_cursor(*value)),
        },
        Shape::Struct(_) => return None,
        _ if index > 0 => return None,
        Shape::Any => JsonMember::AdditionalProperties(ANY),
        Shape::List(items, _) => JsonMember::Items(unwrapped.get_element_cursor(*items)),
        Shape::Null | Shape::FromJsonSchema(_) => JsonMember::Nothing,
        _ => JsonMember::Scalar,
    })
}

const fn create_key_member(name: &'static str, shape: Ref, flags: u16) -> JsonMember {
    JsonMember::Key(KeyDeclaration { name, cursor: ShapeCursor::new(shape), flags })
}

const fn get_variant_member(
    owner: &Enum,
    variant: &Variant,
    mode: DeserializeMode,
    index: usize,
) -> Option<JsonMember> {
    let Variant { name, content, flags } = *variant;
    let untagged = flags & VariantFlags::UNTAGGED != 0;
    Some(match (owner.tagging, index, content) {
        (_, 0, Some(content)) if untagged => {
            JsonMember::Merged(ShapeCursor::new(content), mode.to_buffered())
        }
        (_, 0, None) if untagged => JsonMember::Scalar,
        _ if untagged => return None,
        (Tagging::External, 0, Some(content)) => create_key_member(name, content, 0),
        (Tagging::External, 0, None) if matches!(mode, DeserializeMode::Value) => {
            JsonMember::Scalar
        }
        (Tagging::External, 0, None) => create_key_member(name, NULL, 0),
        (Tagging::Internal { tag } | Tagging::Adjacent { tag, .. }, 0, _) => {
            create_key_member(tag, TAG, 0)
        }
        (Tagging::Internal { .. }, 1, Some(content)) => {
            JsonMember::Merged(ShapeCursor::new(content), DeserializeMode::RemainingKeys)
        }
        (Tagging::Adjacent { content: name, .. }, 1, Some(content)) => {
            create_key_member(name, content, 0)
        }
        // serde does not ignore the content of a unit variant: it may only be absent or null.
        (Tagging::Adjacent { content: name, .. }, 1, None) => {
            create_key_member(name, NULL, FieldFlags::DEFAULTED | FieldFlags::SKIPS_NONE)
        }
        _ => return None,
    })
}

/// Iterates over the members of one JSON value, across all alternatives and flattened shapes. It
/// never returns [`JsonMember::Merged`], and returns an enum's tag once.
pub(crate) struct MemberIter {
    current: MemberPosition,
    outer: [Option<MemberPosition>; MAX_MERGE_DEPTH as usize],
    depth: usize,
}

#[derive(Clone, Copy)]
struct MemberPosition {
    parent: UnwrappedShape,
    mode: DeserializeMode,
    alternative: usize,
    index: usize,
}

impl MemberIter {
    pub const fn new(parent: &UnwrappedShape) -> MemberIter {
        MemberIter::with_mode(parent, DeserializeMode::Value)
    }

    const fn with_mode(parent: &UnwrappedShape, mode: DeserializeMode) -> MemberIter {
        let current = MemberPosition { parent: *parent, mode, alternative: 0, index: 0 };
        MemberIter { current, outer: [None; _], depth: 0 }
    }

    /// Returns the struct, enum or map that declares the last returned member.
    pub const fn get_parent(&self) -> &'static Shape {
        self.current.parent.body
    }

    pub const fn next_member(&mut self) -> Option<JsonMember> {
        loop {
            let MemberPosition { ref parent, mode, alternative, index } = self.current;
            if alternative == count_alternatives(parent) {
                let Some(depth) = self.depth.checked_sub(1) else { return None };
                (self.current, self.depth) = (self.outer[depth].unwrap(), depth);
                continue;
            }
            let member = get_member(parent, mode, alternative, index);
            self.current.index += 1;
            match member {
                None => {
                    self.current.alternative += 1;
                    self.current.index = is_tag_shared(self.current.parent.body) as usize;
                }
                Some(JsonMember::Merged(cursor, mode)) if self.depth < self.outer.len() => {
                    self.outer[self.depth] = Some(self.current);
                    self.depth += 1;
                    self.current = MemberPosition {
                        parent: cursor.unwrap_shape(),
                        mode,
                        alternative: 0,
                        index: 0,
                    };
                }
                Some(JsonMember::Merged(..)) => {}
                member => return member,
            }
        }
    }

    /// Advances to the next declaration of the key `name`, and returns that declaration.
    pub const fn next_key(&mut self, name: &str) -> Option<KeyDeclaration> {
        while let Some(member) = self.next_member() {
            if let JsonMember::Key(key) = member
                && const_str::are_equal(key.name, name)
            {
                return Some(key);
            }
        }
        None
    }
}

/// Whether `body` is an enum whose variants all have the same tag as their first member.
pub(crate) const fn is_tag_shared(body: &Shape) -> bool {
    matches!(body, Shape::Enum(owner)
        if !matches!(owner.tagging, Tagging::External) && !owner.has_untagged())
}

/// Returns the first declaration of the key `name` in any alternative of `object`.
pub(crate) const fn find_key(object: ShapeCursor, name: &str) -> Option<KeyDeclaration> {
    MemberIter::new(&object.unwrap_shape()).next_key(name)
}

/// Returns the value type of a map that is `unwrapped` or is merged into it, unless the values are
/// free-form JSON.
pub(crate) const fn find_typed_map_values(
    unwrapped: &UnwrappedShape,
    mode: DeserializeMode,
    level: u8,
) -> Option<ShapeCursor> {
    for_each_member!(for member in (unwrapped, mode) {
        match member {
            JsonMember::AdditionalProperties(values) if !values.unwrap_shape().is_any_json() => {
                return Some(values);
            }
            JsonMember::Merged(cursor, mode) if level < MAX_MERGE_DEPTH => {
                if let Some(values) = find_typed_map_values(&cursor.unwrap_shape(), mode, level + 1)
                {
                    return Some(values);
                }
            }
            _ => {}
        }
    });
    None
}

/// Whether every alternative of `unwrapped` declares the key `name`.
pub(crate) const fn is_key_always_declared(
    unwrapped: &UnwrappedShape,
    mode: DeserializeMode,
    name: &str,
    level: u8,
) -> bool {
    if level > MAX_MERGE_DEPTH || unwrapped.in_option && !matches!(mode, DeserializeMode::Value) {
        return false;
    }
    let mut alternative = 0;
    while alternative < count_alternatives(unwrapped) {
        if !is_key_declared(unwrapped, mode, alternative, name, level) {
            return false;
        }
        alternative += 1;
    }
    true
}

const fn is_key_declared(
    unwrapped: &UnwrappedShape,
    mode: DeserializeMode,
    alternative: usize,
    name: &str,
    level: u8,
) -> bool {
    let mut index = 0;
    while let Some(member) = get_member(unwrapped, mode, alternative, index) {
        match member {
            JsonMember::Key(key) if const_str::are_equal(key.name, name) => return true,
            JsonMember::Merged(cursor, mode)
                if is_key_always_declared(&cursor.unwrap_shape(), mode, name, level + 1) =>
            {
                return true;
            }
            _ => index += 1,
        }
    }
    false
}

/// Whether some alternative of `unwrapped` has a catch-all map that can contain the key `name`,
/// even if other alternatives declare that key.
pub(crate) const fn may_catch_all_contain(
    unwrapped: &UnwrappedShape,
    mode: DeserializeMode,
    name: &str,
    level: u8,
) -> bool {
    let mut alternative = 0;
    while alternative < count_alternatives(unwrapped) {
        let mut index = 0;
        let is_declared = is_key_declared(unwrapped, mode, alternative, name, level);
        while !is_declared && let Some(member) = get_member(unwrapped, mode, alternative, index) {
            match member {
                JsonMember::AdditionalProperties(_) => return true,
                JsonMember::Merged(cursor, mode)
                    if level >= MAX_MERGE_DEPTH
                        || may_catch_all_contain(&cursor.unwrap_shape(), mode, name, level + 1) =>
                {
                    return true;
                }
                // A flattened `Option` or externally tagged enum consumes its keys from serde's
                // buffer before a later map receives them.
                JsonMember::Merged(cursor, DeserializeMode::Flatten)
                    if !compute_summary(cursor).has_flag(node_flags::LEAVES_KEYS_IN_BUFFER)
                        && MemberIter::with_mode(
                            &cursor.unwrap_shape(),
                            DeserializeMode::Flatten,
                        )
                        .next_key(name)
                        .is_some() =>
                {
                    break;
                }
                _ => index += 1,
            }
        }
        alternative += 1;
    }
    false
}
