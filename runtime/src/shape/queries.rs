//! Shape predicates that both `lower` and `verify` call, so that their results agree.

use super::cursor::{ShapeCursor, UnwrappedShape};
use super::map_keys::{MapKeys, classify_map_keys};
use super::*;
use crate::schema::ListType;

/// Returns the variants of the `key` type if they become the map's properties.
pub(crate) fn get_listed_keys(key: Ref) -> Option<&'static [Variant]> {
    if let MapKeys::Listed(names) = classify_map_keys(key) { Some(names) } else { None }
}

pub(crate) fn has_key_rule(key: Ref) -> bool {
    matches!(classify_map_keys(key), MapKeys::CheckedByRule { .. })
}

/// Whether `body` always serializes as an object. Its members are not inspected.
pub(crate) fn is_always_object(body: &'static Shape) -> bool {
    let unwrapped = ShapeCursor::new(Ref::from_static(body)).unwrap_shape();
    let is_object = match unwrapped.body {
        Shape::Struct(_) | Shape::Map { .. } => true,
        Shape::Enum(owner @ Enum { tagging: Tagging::External, .. }) => {
            !owner.has_untagged() && owner.variants.iter().all(|variant| variant.content.is_some())
        }
        Shape::Enum(owner) => !owner.has_untagged(),
        _ => false,
    };
    is_object && !unwrapped.in_option
}

pub(crate) fn is_kube_root(shape: Ref) -> bool {
    ShapeCursor::new(shape)
        .unwrap_shape()
        .find_resource()
        .is_some_and(|resource| resource.generated)
}

pub(crate) fn is_optional(body: &'static Shape) -> bool {
    ShapeCursor::new(Ref::from_static(body)).unwrap_shape().optional
}

/// Whether `field` is an `Option` whose inner type is not nullable.
pub(crate) const fn is_null_only_for_none(field: Ref) -> bool {
    let mut shape = field.get();
    while let Shape::Marked(inner, _) | Shape::Unrolled { inner, .. } = shape {
        shape = inner.get();
    }
    match shape {
        Shape::Option(inner) => !may_be_null(*inner, 0),
        _ => false,
    }
}

pub(crate) const fn may_be_null(shape: Ref, level: u8) -> bool {
    let unwrapped = ShapeCursor::new(shape).unwrap_shape();
    match unwrapped.body {
        _ if unwrapped.in_option || level > super::summary::MAX_MERGE_DEPTH => true,
        Shape::Any | Shape::Null | Shape::FromJsonSchema(_) => true,
        Shape::Enum(owner) if owner.has_untagged() => {
            for_each!(for variant in owner.variants {
                match *variant {
                    Variant { content: None, flags: VariantFlags::UNTAGGED, .. } => return true,
                    Variant { content: Some(content), flags: VariantFlags::UNTAGGED, .. }
                        if may_be_null(content, level + 1) =>
                    {
                        return true;
                    }
                    _ => {}
                }
            });
            false
        }
        _ => false,
    }
}

/// Whether serde can deserialize two different scalars to the same `value`, so that a round trip
/// can change the scalar.
pub(crate) const fn has_multiple_representations(value: &UnwrappedShape, level: u8) -> bool {
    match value.body {
        _ if value.is_converted() || value.is_quantity() => true,
        Shape::String(string_type) => !matches!(string_type.equivalence, StringEquivalence::Single),
        Shape::Float(float) => float.is_f32(),
        Shape::Enum(owner) if level < super::summary::MAX_MERGE_DEPTH => {
            for_each!(for variant in owner.variants {
                if let Some(content) = variant.content
                    && has_multiple_representations(
                        &ShapeCursor::new(content).unwrap_shape(),
                        level + 1,
                    )
                {
                    return true;
                }
            });
            owner.has_variant_with(VariantFlags::ALIAS | VariantFlags::OPEN)
        }
        _ => false,
    }
}

/// Returns the default list type of `collection`, which applies if the item type supports it.
/// `has_item_keys` is true for item types that declare list keys, such as `Condition`.
pub(crate) const fn infer_list_type(
    collection: Collection,
    has_item_keys: bool,
) -> Option<ListType> {
    match collection {
        Collection::Set | Collection::OrderedSet => Some(ListType::Set),
        Collection::Sequence if has_item_keys => Some(ListType::Map),
        _ => None,
    }
}
