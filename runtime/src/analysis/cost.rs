//! Upper bounds on the API server's cost estimates for generated rules. The checker crate estimates
//! users' rules, which needs a CEL parser.

use super::json_members::{KeyDeclaration, find_key};
use crate::const_str;
use crate::shape::cost::{REQUEST_BYTES, RuleCosts};
use crate::shape::cursor::UnwrappedShape;
use crate::shape::map_keys::MapKeys;
use crate::shape::*;
use structural_schema_types::server::{MAX_RULE_COST, MAX_RUNTIME_COST};

/// The maximum number of map entries in a stored object of 1.5 MiB. A low-cost key rule stays
/// within the per-object budget for that many keys.
const MAX_STORED_ENTRIES: u64 = REQUEST_BYTES / 2 / 7;
/// The CEL cost that the `all` macro adds to each iteration.
const ITERATION_COST: u64 = 3;

/// Returns the entry count that the API server assumes for `map`.
const fn estimate_entry_count(map: &UnwrappedShape, min_value_bytes: u64) -> u64 {
    match map.get_count_limit(Count::MAX_PROPERTIES) {
        Some(max) => max as u64,
        None => (REQUEST_BYTES - 2) / (min_value_bytes + 6),
    }
}

/// Returns the greatest `max_properties` at which the rule for `keys` stays within
/// [`MAX_RUNTIME_COST`].
pub(crate) const fn compute_max_checked_keys(keys: &MapKeys) -> u64 {
    let MapKeys::CheckedByRule { runtime_cost_per_key, valid_key_count, .. } = *keys else {
        return u64::MAX;
    };
    let key_count = (MAX_RUNTIME_COST - 2) / (runtime_cost_per_key as u64 + ITERATION_COST);
    if key_count < valid_key_count as u64 { key_count } else { u64::MAX }
}

/// Returns the estimated cost of the key rule of `map`, or its runtime cost if `map` has
/// `max_properties` and that cost is higher. The runtime budget of an object equals the estimate
/// budget of a rule, so one check also covers a list of such maps.
pub(crate) const fn estimate_key_rule(
    map: &UnwrappedShape,
    value: &UnwrappedShape,
    keys: &MapKeys,
) -> RuleCosts {
    let MapKeys::CheckedByRule { cost_per_key, runtime_cost_per_key, valid_key_count, .. } = *keys
    else {
        return RuleCosts::ZERO;
    };
    let min_value_bytes =
        if matches!(value.body, Shape::String(_) | Shape::Struct(_) | Shape::List(..)) {
            2
        } else {
            1
        };
    let entry_count = estimate_entry_count(map, min_value_bytes);
    let estimate = entry_count.saturating_mul(cost_per_key as u64 + ITERATION_COST);
    let checked_count =
        if entry_count < valid_key_count as u64 { entry_count } else { valid_key_count as u64 };
    let runtime_cost = checked_count.saturating_mul(runtime_cost_per_key as u64 + ITERATION_COST);
    let cost = match map.get_count_limit(Count::MAX_PROPERTIES) {
        // The check of the `max_properties` marker reports this excess, so the cost is not counted
        // here.
        Some(_) if entry_count > compute_max_checked_keys(keys) => 0,
        Some(_)
            if runtime_cost > estimate
                && cost_per_key as u64 + ITERATION_COST > MAX_RULE_COST / MAX_STORED_ENTRIES =>
        {
            runtime_cost
        }
        _ => estimate,
    };
    RuleCosts::from_cost(cost.saturating_add(2))
}

/// Returns the cost of a presence rule on `names`: 1 for the `has()` of each name and alias, and 1
/// for a negation.
pub(crate) const fn estimate_presence_rule(object: &UnwrappedShape, names: &[&str]) -> RuleCosts {
    /// The CEL cost of comparing a field with the default that serde omits.
    const DEFAULT_TEST_COST: u64 = 5;
    const OMITS_DEFAULT: u16 = FieldFlags::DEFAULTED | FieldFlags::MAY_SKIP_SERIALIZING;
    let mut test_cost = 0;
    for_each!(for name in names {
        test_cost += match find_key(object.cursor, name) {
            Some(KeyDeclaration { flags, .. })
                if flags & (OMITS_DEFAULT | FieldFlags::SKIPS_NONE) == OMITS_DEFAULT =>
            {
                1 + DEFAULT_TEST_COST
            }
            _ => 1,
        };
    });
    if let Shape::Struct(Struct { fields, .. }) = *object.body {
        for_each!(for field in fields {
            if field.flags & FieldFlags::ALIAS != 0 {
                test_cost += if field.flags & OMITS_DEFAULT == OMITS_DEFAULT {
                    1 + DEFAULT_TEST_COST
                } else {
                    1
                };
            }
        });
    }
    RuleCosts::from_cost(test_cost + 1)
}

/// Returns the estimated cost of `size(bytes(self)) <= max_bytes`. The conversion costs a tenth of
/// the string's size, which the API server estimates at four bytes for each character of
/// `maxLength`.
pub(crate) const fn estimate_byte_length_rule(max_bytes: i64) -> RuleCosts {
    RuleCosts::from_cost(3 + (4 * max_bytes as u64).div_ceil(10))
}

/// The cost of `!has(oldSelf.x) || has(self.x)`.
pub(crate) const REMOVAL_RULE: RuleCosts = RuleCosts::from_cost(3);

/// Returns the cost of `self == oldSelf`, which is a tenth of the value's size.
pub(crate) const fn estimate_equality_rule(
    unwrapped: &UnwrappedShape,
    types: JsonTypes,
) -> RuleCosts {
    let size = match unwrapped.body {
        Shape::Map { .. } => estimate_entry_count(unwrapped, 1),
        _ if types.intersects(JsonTypes::LIST) => match unwrapped.get_count_limit(Count::MAX_ITEMS)
        {
            Some(max) => max as u64,
            None => REQUEST_BYTES / 2,
        },
        _ if types.intersects(JsonTypes::STRING) => estimate_string_bytes(unwrapped, types),
        _ => 0,
    };
    RuleCosts::from_cost(2 + size.div_ceil(10))
}

const fn estimate_string_bytes(unwrapped: &UnwrappedShape, types: JsonTypes) -> u64 {
    if let Shape::String(StringType { formats: [format], .. }) = unwrapped.body
        && const_str::is_in_list(format, &["date", "date-time"])
    {
        return 32;
    }
    if let Some(max) = unwrapped.get_count_limit(Count::MAX_LENGTH) {
        return (max as u64).saturating_mul(4);
    }
    // Without a `maxLength`, the API server uses the length of the longest `enum` value.
    let mut max_length = 0;
    macro_rules! update_max_length {
        ($name:expr) => {
            max_length = if $name.len() > max_length { $name.len() } else { max_length }
        };
    }
    if let Shape::Enum(Enum { variants, .. }) = *unwrapped.body {
        for_each!(for variant in variants {
            if variant.flags & (VariantFlags::OPEN | VariantFlags::UNTAGGED) != 0 {
                return REQUEST_BYTES;
            }
            update_max_length!(variant.name);
        });
    }
    let mut markers = unwrapped.iter_markers();
    while let Some(marker) = markers.next() {
        match *marker {
            Marker::EnumStrings(names) => for_each!(for name in names {
                update_max_length!(name);
            }),
            Marker::EnumValues(values) => for_each!(for value in values {
                if let Literal::Text(name) = value {
                    update_max_length!(name);
                }
            }),
            _ => {}
        }
    }
    if max_length == 0 || !types.is(JsonTypes::STRING) {
        return REQUEST_BYTES;
    }
    // Any variant that shares the key may make the value nullable. The `enum` then moves into a
    // branch, and lowering adds a `maxLength`, for which the API server counts four bytes a
    // character.
    max_length as u64 * 4
}
