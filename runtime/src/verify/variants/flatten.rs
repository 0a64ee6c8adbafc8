//! Checks that a shape can be merged into another object, as a flattened field or as the content of
//! an internally tagged newtype variant.

use crate::analysis::traversal::compute_summary;
use crate::shape::cursor::{ShapeCursor, UnwrappedShape};
use crate::shape::map_keys::{MapKeys, classify_map_keys};
use crate::shape::summary::{MAX_MERGE_DEPTH, node_flags};
use crate::shape::*;
use crate::verify::error::message::{CheckResult, ErrorSite};

/// The message fragments that differ between flattened fields and newtype variants.
struct MessageFragments {
    context: &'static str,
    fix: &'static str,
}

const FLATTENED: MessageFragments =
    MessageFragments { context: "is flattened", fix: "Remove `#[serde(flatten)]`" };
const BESIDE_TAG: MessageFragments = MessageFragments {
    context: "shares its JSON object with the enum's tag",
    fix: "Give the value a field of its own, as in `Variant { value: T }`, or add `content = \
         \"...\"` to the enum's `#[serde(tag)]`",
};

pub(crate) const fn check_tag_sibling(content: Ref) -> CheckResult {
    check_mergeable(content, DeserializeMode::RemainingKeys, &BESIDE_TAG, 0)
}

pub(crate) const fn check_flattened_fields(struct_shape: &Struct, variant: u16) -> CheckResult {
    for_each!(for (index, field) in struct_shape.fields {
        if field.flags & FieldFlags::FLATTEN != 0 {
            let site = ErrorSite { variant, field: index as u16 };
            const_try!(check_mergeable(field.shape, DeserializeMode::Flatten, &FLATTENED, 0), site);
            const_try!(check_unknown_fields(struct_shape, index), site);
        }
    });
    Ok(())
}

const fn check_mergeable(
    shape: Ref,
    mode: DeserializeMode,
    fragments: &MessageFragments,
    level: u8,
) -> CheckResult {
    let MessageFragments { context, fix } = *fragments;
    let unwrapped = ShapeCursor::new(shape).unwrap_shape();
    if unwrapped.in_option && !matches!(mode, DeserializeMode::Flatten) {
        bail!(
            "{here} {context}, and serde can neither write nor read an `Option` there. {fix}",
            context,
            fix
        );
    }
    match unwrapped.body {
        Shape::Struct(_) | Shape::Any | Shape::FromJsonSchema(_) => {}
        Shape::Null if level == 0 => {}
        Shape::Map { key, .. } => {
            if let MapKeys::CheckedByRule { integers: false, .. } = classify_map_keys(*key) {
                bail!(
                    "{here} {context}, so the limits on the keys of this map would apply to the \
                     other keys of the object too. {fix}, or use `String` keys",
                    context,
                    fix
                );
            }
        }
        Shape::Enum(owner) => for_each!(for variant in owner.variants {
            match *variant {
                Variant { name, content: None, flags: VariantFlags::UNTAGGED } => bail!(
                    "{here} {context}, and serde cannot read the untagged unit variant \
                     `{owner}::{name}` there. Write the variant as `{name} {}`",
                    context,
                    name,
                    owner = unwrapped.get_type_name()
                ),
                Variant { content: Some(content), flags: VariantFlags::UNTAGGED, .. }
                    if level < MAX_MERGE_DEPTH =>
                {
                    const_try!(check_mergeable(
                        content,
                        DeserializeMode::RemainingKeys,
                        fragments,
                        level + 1
                    ));
                }
                _ => {}
            }
        }),
        _ => {
            let subject_phrase = if level == 0 { "the value" } else { "one of its variants" };
            bail!(
                "{here} {context}, but {subject_phrase} is {found}. serde can only do that with a \
                 struct, a map or an enum of those. {fix}",
                context,
                subject_phrase,
                fix,
                found = compute_summary(unwrapped.cursor).types.describe()
            );
        }
    }
    check_markers(&unwrapped, fragments)
}

/// Rejects each limit or extension marker of the merged `value`, which has no schema node of its
/// own for them. Only rules can move to the parent object.
const fn check_markers(
    value: &UnwrappedShape,
    &MessageFragments { context, fix }: &MessageFragments,
) -> CheckResult {
    let mut markers = value.iter_markers();
    while let Some(marker) = markers.next() {
        let moves_to_parent = matches!(marker, Marker::Validation(_) | Marker::Presence(..));
        if (marker.is_limit() || marker.is_extension()) && !moves_to_parent {
            bail!(
                "`{key}` cannot apply to {here}, which {context} and so is no JSON object by \
                 itself. {fix}, or move `{key}` to the type that contains {here}",
                key = marker.get_key(),
                context,
                fix
            );
        }
    }
    Ok(())
}

/// Rejects the flattened field at `index` of `struct_shape` if serde would reject its keys, or a
/// sibling's, as unknown. `deny_unknown_fields` applies to every key that remains in serde's
/// buffer, including those of sibling fields.
const fn check_unknown_fields(struct_shape: &Struct, index: usize) -> CheckResult {
    if struct_shape.flags & StructFlags::DENIES_UNKNOWN_FIELDS == 0
        && struct_shape.fields[index].shape.is_self_contained()
    {
        return Ok(());
    }
    let part = compute_summary(ShapeCursor::new(struct_shape.fields[index].shape));
    let has_keys = part.keys > 0 || part.has_flag(node_flags::CATCH_ALL);
    if struct_shape.flags & StructFlags::DENIES_UNKNOWN_FIELDS != 0
        && part.has_flag(node_flags::LEAVES_KEYS_IN_BUFFER)
        && has_keys
    {
        bail!(
            "{here} is flattened into a struct with `deny_unknown_fields`, so serde would reject \
             the flattened keys as unknown. serde only supports that for plain structs, and for \
             externally or adjacently tagged enums. Remove `deny_unknown_fields`: the API server \
             prunes unknown fields anyway"
        );
    }
    if !part.has_flag(node_flags::DENIES_SIBLING_FIELDS) {
        return Ok(());
    }
    for_each!(for (position, field) in struct_shape.fields {
        let mut is_seen_as_unknown = field.flags & FieldFlags::SKIP_DESERIALIZING != 0;
        if field.flags & FieldFlags::FLATTEN != 0 && position != index {
            let sibling = compute_summary(ShapeCursor::new(field.shape));
            is_seen_as_unknown = (sibling.keys > 0 || sibling.has_flag(node_flags::CATCH_ALL))
                && (position > index || sibling.has_flag(node_flags::LEAVES_KEYS_IN_BUFFER));
        }
        if is_seen_as_unknown {
            bail!(
                "{here} is flattened and rejects unknown keys (through `deny_unknown_fields`, or \
                 as a map keyed by an enum), so serde would reject the keys of `{sibling}` as \
                 unknown. Remove `deny_unknown_fields` from the flattened type, or remove \
                 `#[serde(flatten)]`",
                sibling = field.name
            );
        }
    });
    Ok(())
}
