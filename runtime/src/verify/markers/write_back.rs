//! Checks that a stored value still satisfies its size limits after a serde round trip.

use super::target::MarkerTarget;
use crate::analysis::cost::compute_max_checked_keys;
use crate::analysis::json_members::{JsonMember, count_alternatives, get_member};
use crate::const_str;
use crate::shape::cursor::{ShapeCursor, UnwrappedShape};
use crate::shape::map_keys::classify_map_keys;
use crate::shape::queries::has_multiple_representations;
use crate::shape::summary::{MAX_MERGE_DEPTH, node_flags};
use crate::shape::*;
use crate::verify::error::message::{CheckResult, format_decimal};

pub(crate) const fn check_count(count: Count, limit: i64, target: &MarkerTarget) -> CheckResult {
    match (count, limit, target.unwrapped.body) {
        (Count::MIN_ITEMS, 2.., Shape::List(items, Collection::Set | Collection::OrderedSet)) => {
            check_set_items(
                &target.unwrapped,
                &MarkerTarget::from_cursor(target.unwrapped.get_element_cursor(*items)),
            )
        }
        (Count::MIN_PROPERTIES, 2.., Shape::Map { key, .. })
            if has_multiple_representations(&ShapeCursor::new(*key).unwrap_shape(), 0) =>
        {
            bail!(
                "`min_properties` on {here} would count two representations of one key, which \
                 serde writes back as one. Use `String` keys, or remove `min_properties`"
            )
        }
        (Count::MIN_PROPERTIES, 1.., _)
            if let Some(name) =
                find_omitted_field(&target.unwrapped, DeserializeMode::Value, 0) =>
        {
            bail!(
                "`min_properties` on {here} would count the field `{name}` with a value that serde \
                 omits when it writes the object back. Make that field an `Option` with \
                 `skip_serializing_if = \"Option::is_none\"`, or use `at_least_one_of = [...]`",
                name
            )
        }
        (Count::MAX_PROPERTIES, _, Shape::Map { key, .. })
            if limit as u64 > compute_max_checked_keys(&classify_map_keys(*key)) =>
        {
            bail!(
                "a CEL rule checks the keys of {here}, and the API server would abort that rule as \
                 too expensive before it has checked `max_properties` keys. Lower `max_properties` \
                 to {max}, give the key type a lower `max_length`, or use `String` keys",
                max = format_decimal(compute_max_checked_keys(&classify_map_keys(*key))).as_str()
            )
        }
        _ => Ok(()),
    }
}

/// Rejects `min_items` on `set` unless the API server can reject duplicate `items`. serde removes
/// duplicates, so they must not count towards the limit.
const fn check_set_items(set: &UnwrappedShape, items: &MarkerTarget) -> CheckResult {
    let mut is_atomic = false;
    let mut markers = set.iter_markers();
    while let Some(marker) = markers.next() {
        match marker {
            Marker::ListMapKeys(_) => return Ok(()),
            Marker::ListType(name) => is_atomic |= const_str::are_equal(name, "atomic"),
            _ => {}
        }
    }
    let (cause, fix) = if is_atomic {
        ("`list_type = \"atomic\"` allows them", "Remove `list_type`")
    } else if !items.summary.types.is_subset(JsonTypes::SCALAR)
        || items.summary.has_flag(node_flags::NULLABLE)
    {
        (
            "the API server only rejects duplicate strings, numbers and booleans",
            "Add `list_map_keys = [...]`",
        )
    } else if has_multiple_representations(&items.unwrapped, 0) {
        ("one item has several representations", "Use `String` items")
    } else {
        return Ok(());
    };
    bail!(
        "`min_items` on the set {here} would count duplicates, which serde removes, because \
         {cause}. {fix}, or use a `Vec`",
        cause,
        fix
    )
}

/// Returns the name of a field of `object` that serde may omit although its stored value is not
/// null.
const fn find_omitted_field(
    object: &UnwrappedShape,
    mode: DeserializeMode,
    level: u8,
) -> Option<&'static str> {
    for_each_member!(for member in (object, mode) {
        match member {
            JsonMember::Key(key)
                if key.flags & (FieldFlags::LOSSY_SKIP | FieldFlags::CUSTOM_SKIP) != 0 =>
            {
                return Some(key.name);
            }
            JsonMember::Merged(cursor, mode)
                if level < MAX_MERGE_DEPTH
                    && let Some(name) =
                        find_omitted_field(&cursor.unwrap_shape(), mode, level + 1) =>
            {
                return Some(name);
            }
            _ => {}
        }
    });
    None
}
