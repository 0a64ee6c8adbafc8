//! Iterates over the markers of a type, and dispatches each to its check.

mod immutable;
mod limits;
mod merging;
mod metadata;
mod resource;
mod rules;
mod server_default;
mod subtree;
mod target;
#[cfg(test)]
mod tests;
mod write_back;

use crate::schema::ListType;
use crate::shape::cursor::{ShapeCursor, strip_markers};
use crate::shape::summary::{node_flags, subtree_flags};
use crate::shape::*;
use crate::verify::error::message::{ALL_INDICES, CheckResult, ErrorSite, LOCATION_PLACEHOLDER};
use crate::verify::rules::RuleSubject;
use target::MarkerTarget;

pub(crate) const fn check_site_markers(shape: Ref, site: ErrorSite) -> CheckResult {
    let Shape::Named(named) = shape.get() else { return Ok(()) };
    let (mut item, mut cursor) = (&named.body, ShapeCursor::new(shape));
    let mut rule_subject = RuleSubject { cursor, may_be_resource: true };
    if let Shape::Enum(owner) = strip_markers(item)
        && site.variant != ALL_INDICES
    {
        let Some(content) = owner.variants[site.variant as usize].content else { return Ok(()) };
        (item, cursor) = (content.get(), ShapeCursor::new(content));
        // A variant without a key of its own is merged into the enum's object.
        if !matches!(owner.tagging, Tagging::Internal { .. })
            && owner.variants[site.variant as usize].flags & VariantFlags::UNTAGGED == 0
        {
            rule_subject = RuleSubject { cursor, may_be_resource: false };
        }
    }
    if let Some((shape, flags)) = get_member_shape(item, site.field as usize) {
        (item, cursor) = (shape.get(), ShapeCursor::new(shape));
        if flags & FieldFlags::FLATTEN == 0 {
            rule_subject = RuleSubject { cursor, may_be_resource: false };
        }
    }
    if let Shape::Unrolled { inner, .. } = item {
        item = inner.get();
    }
    if let Shape::Marked(inner, markers) = item
        && !simple_limits::are_limits_satisfiable(inner.get(), markers)
    {
        let target = MarkerTarget { rule_subject, ..MarkerTarget::from_cursor(cursor) };
        const_try!(check_marker_list(markers, &target, &mut 0), site);
    }
    Ok(())
}

/// Returns the shape and the flags of the field at `index` in `body`, a struct or a tuple.
const fn get_member_shape(body: &'static Shape, index: usize) -> Option<(Ref, u16)> {
    match strip_markers(body) {
        Shape::Struct(Struct { fields, .. }) if index < fields.len() => {
            Some((fields[index].shape, fields[index].flags))
        }
        Shape::List(items, _) => match items.get() {
            Shape::TupleItems(members) if index < members.len() => Some((members[index], 0)),
            _ => None,
        },
        _ => None,
    }
}

/// Checks every marker of a generic instance.
pub(crate) const fn check_all_markers(shape: Ref) -> CheckResult {
    let Shape::Named(named) = shape.get() else { return Ok(()) };
    const_try!(check_members(shape, &named.body, ALL_INDICES));
    if let Shape::Enum(owner) = strip_markers(&named.body) {
        for_each!(for (index, variant) in owner.variants {
            if let Some(content) = variant.content {
                const_try!(check_members(shape, content.get(), index as u16));
            }
        });
    }
    Ok(())
}

const fn check_members(shape: Ref, body: &'static Shape, variant: u16) -> CheckResult {
    const_try!(check_site_markers(shape, ErrorSite { variant, field: ALL_INDICES }));
    let mut field = 0;
    while get_member_shape(body, field as usize).is_some() {
        const_try!(check_site_markers(shape, ErrorSite { variant, field }));
        field += 1;
    }
    Ok(())
}

/// Checks each of `markers` against `target`. `marker_index` numbers the markers in pre-order, as
/// the derive does.
const fn check_marker_list(
    markers: &[Marker],
    target: &MarkerTarget,
    marker_index: &mut u16,
) -> CheckResult {
    if target.summary.has_flag(subtree_flags::NO_SCHEMA) {
        return Ok(());
    }
    for_each!(for marker in markers {
        let own_index = *marker_index;
        *marker_index += 1;
        if let Err(mut error) = check_marker(marker, target, marker_index) {
            if error.marker == ALL_INDICES {
                error.marker = own_index;
            }
            return Err(error);
        }
    });
    Ok(())
}

/// Dispatches `marker` to its check against `target`. The match is exhaustive, so that a new marker
/// must be assigned a check.
const fn check_marker(
    marker: &Marker,
    target: &MarkerTarget,
    marker_index: &mut u16,
) -> CheckResult {
    match *marker {
        Marker::Bound(_, limit) | Marker::MultipleOf(limit) => {
            limits::check_bound(marker, limit, target)
        }
        Marker::Count(count, limit) => limits::check_count(marker, count, limit, target),
        Marker::Pattern(_) | Marker::ComputedPattern(_) => {
            target.require_type(JsonTypes::STRING, marker)
        }
        Marker::Format(format) => limits::check_format(marker, format, target),
        Marker::EnumValues(_) | Marker::EnumStrings(_) => limits::check_enum_values(marker, target),
        Marker::Items(nested) | Marker::Values(nested) => {
            check_nested_markers(marker, nested, target, marker_index)
        }

        Marker::ListType(name) => merging::check_list_type(marker, name, target),
        Marker::ListMapKeys(_) => merging::check_list(marker, ListType::Map, target),
        Marker::MapType(name) => merging::check_map_type(marker, name, target),
        Marker::PreserveUnknownFields => merging::check_preserve_unknown_fields(marker, target),
        Marker::EmbeddedResource => resource::check_embedded(marker, target),
        Marker::Resource(declared) => resource::check_root(declared, marker, target, marker_index),

        Marker::Validation(rule) => rules::check_validation(marker, rule, target),
        Marker::Immutable(message) => rules::check_immutable(marker, message, target),
        Marker::Presence(_, names) => rules::check_presence(marker, names, target),

        Marker::Default(default) => server_default::check_value(default, target),
        Marker::NoNestedDefaults => subtree::check_no_nested_defaults(target),
        Marker::Nullable => subtree::check_nullable(target),
        Marker::Partial => subtree::check_partial(target),
        Marker::Lossless => check_lossless(target),
        Marker::MaxDescription(..0) => {
            bail!("`max_description` on {here} is negative. Use 0 to drop descriptions")
        }
        Marker::Hint(Hint::ReadsNull(_)) => check_declared_option(target),

        // These markers are valid on any value.
        Marker::Title(_)
        | Marker::Description(_)
        | Marker::Example(_)
        | Marker::ExternalDocs(_)
        | Marker::MaxDescription(_)
        | Marker::UpstreamDocs
        | Marker::NoUpstreamMarkers
        | Marker::MaxBytes(_)
        | Marker::Discriminants(_)
        | Marker::Hint(_) => Ok(()),
    }
}

/// Checks the markers inside `items(...)` or `values(...)`.
const fn check_nested_markers(
    marker: &Marker,
    nested: &[Marker],
    target: &MarkerTarget,
    marker_index: &mut u16,
) -> CheckResult {
    let (inner, prefix) = match (marker, target.unwrapped.body) {
        (_, Shape::FromJsonSchema(_)) => return Ok(()),
        (Marker::Items(_), Shape::List(items, _)) => (items, "each item of "),
        (Marker::Values(_), Shape::Map { value, .. }) => (value, "each value of "),
        (Marker::Items(_), _) => return Err(target.create_type_error("a list", marker)),
        _ => return Err(target.create_type_error("a map", marker)),
    };
    let elements = MarkerTarget::from_cursor(target.unwrapped.get_element_cursor(*inner));
    match check_marker_list(nested, &elements, marker_index) {
        Ok(()) => Ok(()),
        Err(error) => Err(error.substitute_location(&[prefix, LOCATION_PLACEHOLDER])),
    }
}

/// Rejects `target`, an `Option` field, if its `with` type is not nullable. The user's serializer
/// may write `None` as null.
const fn check_declared_option(target: &MarkerTarget) -> CheckResult {
    if !target.summary.has_flag(node_flags::NULLABLE | node_flags::FROM_JSON_SCHEMA) {
        bail!(
            "{here} is an `Option`, but `with` names a type that is never null, so the API server \
             would reject `None`. Name an `Option` there too, as in `with = Option<String>`"
        );
    }
    Ok(())
}

const fn check_lossless(target: &MarkerTarget) -> CheckResult {
    if has_marker!(target.unwrapped, Marker::Hint(Hint::Declared)) {
        return Ok(());
    }
    bail!(
        "`lossless` has no effect on {here}, which has no `from`, `try_from`, `into`, `with`, \
         `from_json_schema` or `skip_serializing_if`. Move `lossless` to the type or field that \
         has one, or remove it"
    )
}
