//! Locates the field that causes an error, by descending to the node that sets a summary flag.

use super::message::{ALL_INDICES, CompileError, ErrorSite};
use crate::analysis::traversal::compute_summary;
use crate::shape::cursor::{ShapeCursor, strip_markers};
use crate::shape::map_keys::{MapKeys, classify_map_keys};
use crate::shape::summary::{MAX_DEPTH, subtree_flags};
use crate::shape::*;

/// Returns the innermost element type of the nested lists and maps at `cursor`.
pub(crate) const fn get_innermost_element(mut cursor: ShapeCursor) -> Ref {
    while let Shape::List(inner, _) | Shape::Map { value: inner, .. } = cursor.unwrap_shape().body {
        cursor = ShapeCursor::new(*inner);
    }
    cursor.shape
}

#[derive(Clone, Copy)]
pub(crate) enum CauseFilter {
    Flags(u32),
    TotalOverBudget,
}

/// Returns the index and shape of the first field or variant of `shape` that matches `filter`.
pub(crate) const fn find_cause(shape: Ref, filter: CauseFilter) -> Option<(usize, Ref)> {
    let (body, mut index) = (ShapeCursor::new(shape).unwrap_shape().body, 0);
    loop {
        let member = match body {
            Shape::Struct(Struct { fields, .. }) if index < fields.len() => {
                Some(fields[index].shape)
            }
            Shape::Enum(Enum { variants, .. }) if index < variants.len() => variants[index].content,
            _ => return None,
        };
        if let Some(member) = member {
            let found = match filter {
                CauseFilter::Flags(flags) => {
                    compute_summary(ShapeCursor::new(member)).has_flag(flags)
                }
                CauseFilter::TotalOverBudget => {
                    let element = ShapeCursor::new(get_innermost_element(ShapeCursor::new(member)));
                    element.unwrap_shape().owner.is_some()
                        && compute_summary(element).compute_total_cost().is_total_over_budget()
                }
            };
            if found {
                return Some((index, member));
            }
        }
        index += 1;
    }
}

/// Narrows the variant's `site` to the first field of `content` that has any of `flags`.
pub(crate) const fn narrow_site_to_field(content: Ref, flags: u32, site: ErrorSite) -> ErrorSite {
    match (strip_markers(content.get()), find_cause(content, CauseFilter::Flags(flags))) {
        (Shape::Struct(_), Some((index, _))) => ErrorSite { field: index as u16, ..site },
        _ => site,
    }
}

/// Formats the innermost field or variant that has any of `flags` as `Type.field` in backticks.
/// Returns `None` if `shape` contains no named type.
pub(crate) const fn format_field_name(mut shape: Ref, flags: u32) -> Option<CompileError> {
    let (mut found, mut steps) = (None, 0);
    while steps < MAX_DEPTH {
        shape = get_innermost_element(ShapeCursor::new(shape));
        let unwrapped = ShapeCursor::new(shape).unwrap_shape();
        let Some((index, inner)) = find_cause(shape, CauseFilter::Flags(flags)) else { break };
        found = match (unwrapped.owner, unwrapped.body) {
            (Some(owner), Shape::Struct(struct_shape)) => Some(message!(
                "`{owner}.{field}`",
                owner = owner.name,
                field = struct_shape.fields[index].name
            )),
            (Some(owner), Shape::Enum(Enum { variants, .. })) => Some(message!(
                "`{owner}::{variant}`",
                owner = owner.name,
                variant = variants[index].name
            )),
            _ => found,
        };
        (shape, steps) = (inner, steps + 1);
    }
    found
}

/// Appends " (at `Type.field`)" to `error` if [`format_field_name`] finds a field.
pub(crate) const fn append_field_name(error: CompileError, shape: Ref, flags: u32) -> CompileError {
    match format_field_name(shape, flags) {
        Some(field) => error.append_text(&[" (at "]).append_error(field).append_text(&[")"]),
        None => error,
    }
}

/// Returns the name of the attribute that generates a CEL rule in `shape`, or else a description of
/// the map key check.
pub(crate) const fn describe_generated_rule(mut shape: Ref) -> &'static str {
    let mut steps = 0;
    while steps < MAX_DEPTH {
        let unwrapped = ShapeCursor::new(shape).unwrap_shape();
        let mut markers = unwrapped.iter_markers();
        while let Some(marker) = markers.next() {
            match marker {
                Marker::Immutable(_) => return "`immutable`",
                Marker::MaxBytes(_) => return "the capacity of an `ArrayString`",
                Marker::Presence(Presence::ExactlyOne, _) => return "`exactly_one_of`",
                Marker::Presence(Presence::AtMostOne, _) => return "`at_most_one_of`",
                Marker::Presence(Presence::AtLeastOne, _) => return "`at_least_one_of`",
                _ => {}
            }
        }
        shape = match (
            unwrapped.body,
            find_cause(shape, CauseFilter::Flags(subtree_flags::ANY_RULE)),
        ) {
            (Shape::Map { key, .. }, _)
                if matches!(classify_map_keys(*key), MapKeys::CheckedByRule { .. }) =>
            {
                break;
            }
            (Shape::List(inner, _) | Shape::Map { value: inner, .. }, _) => *inner,
            (_, Some((_, member))) => member,
            _ => break,
        };
        steps += 1;
    }
    "the check of a map's keys"
}

/// Returns the serialized names of the variant and the field of `shape` at `site`. Each is empty if
/// `site` has none.
pub(crate) const fn get_site_names(shape: Ref, site: ErrorSite) -> (&'static str, &'static str) {
    let (mut body, mut variant) = (ShapeCursor::new(shape).unwrap_shape().body, "");
    if let Shape::Enum(owner) = body
        && site.variant != ALL_INDICES
    {
        let Variant { name, content, .. } = owner.variants[site.variant as usize];
        variant = name;
        if let Some(content) = content {
            body = strip_markers(content.get());
        }
    }
    match body {
        Shape::Struct(struct_shape) if site.field != ALL_INDICES => {
            (variant, struct_shape.fields[site.field as usize].name)
        }
        _ => (variant, ""),
    }
}
