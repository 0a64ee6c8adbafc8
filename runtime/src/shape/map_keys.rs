//! Classifies a map by its key type, and estimates the cost of its key rule.

use super::cursor::{ShapeCursor, UnwrappedShape, strip_declared_hint};
use super::*;

pub(crate) enum MapKeys {
    /// The schema accepts any string as a key.
    Unrestricted,
    /// String or integer keys that a generated CEL rule validates.
    CheckedByRule {
        integers: bool,
        /// The API server's estimated cost, which assumes an empty key.
        cost_per_key: u32,
        /// The runtime cost for a key of maximum length.
        runtime_cost_per_key: u32,
        /// The number of distinct valid keys. Evaluation stops at the first invalid key.
        valid_key_count: u32,
    },
    /// The variants of a unit-only enum, whose names become properties.
    Listed(&'static [Variant]),
    /// The key type has a marker that a key rule cannot express.
    Unsupported(&'static Marker),
    NotStrings,
}

pub(crate) const fn classify_map_keys(key: Ref) -> MapKeys {
    if let Shape::String(StringType { pattern: None, .. }) = key.get() {
        return MapKeys::Unrestricted;
    }
    let unwrapped = ShapeCursor::new(key).unwrap_shape();
    match unwrapped.body {
        _ if unwrapped.in_option => MapKeys::NotStrings,
        Shape::String(_) | Shape::FromJsonSchema(_) => {
            compute_key_rule_cost(&unwrapped, None, None)
        }
        Shape::Integer(integer) => compute_key_rule_cost(&unwrapped, Some(integer), None),
        Shape::Enum(owner @ Enum { variants, tagging: Tagging::External, .. }) => {
            let (variants, mut is_open) = (*variants, false);
            for_each!(for variant in variants {
                match *variant {
                    Variant { content: Some(text), flags: VariantFlags::UNTAGGED, .. }
                        if matches!(strip_declared_hint(text), Shape::String(_)) =>
                    {
                        is_open = true
                    }
                    Variant { content: None, flags, .. } if flags & VariantFlags::UNTAGGED == 0 => {
                        is_open |= flags & VariantFlags::OPEN != 0
                    }
                    _ => return MapKeys::NotStrings,
                }
            });
            // As properties, the keys that `serde(other)` reads would be pruned from stored
            // objects.
            let has_name_rule = !is_open && owner.has_variant_with(VariantFlags::OTHER);
            match compute_key_rule_cost(
                &unwrapped,
                None,
                if has_name_rule { Some(variants.len() as u32) } else { None },
            ) {
                MapKeys::Unrestricted if !is_open => MapKeys::Listed(variants),
                keys => keys,
            }
        }
        _ => MapKeys::NotStrings,
    }
}

/// The base cost of `k in [...]`. Each list element adds 1.
const MEMBERSHIP_COST: u32 = 12;
/// The length in characters that is assumed for a key with no known maximum: that of a DNS
/// subdomain.
const ASSUMED_KEY_LENGTH: u32 = 253;

/// Sums the costs of the terms in the generated key rule. `name_count` is the number of variants,
/// if the rule lists them.
const fn compute_key_rule_cost(
    unwrapped: &UnwrappedShape,
    integer: Option<&Integer>,
    name_count: Option<u32>,
) -> MapKeys {
    const ROUND_TRIP_COST: u32 = 4;
    const COMPARISON_COST: u32 = 3;
    let mut pattern_cost = match unwrapped.body {
        Shape::String(StringType { pattern: Some(pattern), .. }) => compute_match_cost(pattern),
        _ => 0,
    };
    let mut cost_per_key = match integer {
        None if let Some(name_count) = name_count => MEMBERSHIP_COST + name_count,
        None => 0,
        Some(integer) => {
            let has_minimum = integer.min > i64::MIN as i128 && integer.min != 0;
            let has_maximum = integer.max < i64::MAX as i128;
            ROUND_TRIP_COST
                + COMPARISON_COST
                    * (has_minimum as u32
                        + has_maximum as u32
                        + (integer.nonzero && integer.min < 0) as u32)
        }
    };
    let mut markers = unwrapped.iter_markers();
    while let Some(marker) = markers.next() {
        cost_per_key += match marker {
            Marker::Bound(..) | Marker::Count(..) => COMPARISON_COST,
            Marker::MultipleOf(_) => COMPARISON_COST + 1,
            Marker::Pattern(pattern) => {
                pattern_cost += compute_match_cost(pattern);
                0
            }
            Marker::EnumValues(values) => MEMBERSHIP_COST + values.len() as u32,
            Marker::EnumStrings(values) => MEMBERSHIP_COST + values.len() as u32,
            Marker::Discriminants(values) => MEMBERSHIP_COST + values.len() as u32,
            Marker::Format(_)
            | Marker::ComputedPattern(_)
            | Marker::MaxBytes(_)
            | Marker::Validation(_)
            | Marker::Immutable(_) => {
                return MapKeys::Unsupported(marker);
            }
            // These markers do not constrain a string or an integer.
            Marker::Items(_)
            | Marker::Values(_)
            | Marker::ListType(_)
            | Marker::ListMapKeys(_)
            | Marker::MapType(_)
            | Marker::Presence(..)
            | Marker::PreserveUnknownFields
            | Marker::EmbeddedResource
            | Marker::Default(_)
            | Marker::NoNestedDefaults
            | Marker::Nullable
            | Marker::Title(_)
            | Marker::Description(_)
            | Marker::Example(_)
            | Marker::ExternalDocs(_)
            | Marker::MaxDescription(_)
            | Marker::UpstreamDocs
            | Marker::NoUpstreamMarkers
            | Marker::Partial
            | Marker::Lossless
            | Marker::Resource(_)
            | Marker::Hint(_) => 0,
        };
    }
    if cost_per_key + pattern_cost == 0 {
        return MapKeys::Unrestricted;
    }
    let max_length = match (unwrapped.get_count_limit(Count::MAX_LENGTH), unwrapped.body) {
        (Some(length @ 0..=0xffff), _) => length as u32,
        (_, Shape::String(StringType { max_length: Some(length), .. })) => *length as u32,
        _ => ASSUMED_KEY_LENGTH,
    };
    // Comparing an integer's digits with the key costs up to 2.
    let runtime_cost_per_key = (cost_per_key + 2 * integer.is_some() as u32)
        .saturating_add(pattern_cost.saturating_mul((max_length + 1).div_ceil(10)));
    let valid_key_count = match (integer, name_count) {
        (Some(Integer { min, max: max @ ..=0xffff, .. }), _) => (*max - *min + 1) as u32,
        (_, Some(name_count)) => name_count,
        _ => u32::MAX,
    };
    MapKeys::CheckedByRule {
        valid_key_count,
        integers: integer.is_some(),
        cost_per_key: cost_per_key + pattern_cost,
        runtime_cost_per_key,
    }
}

const fn compute_match_cost(pattern: &str) -> u32 {
    1 + pattern.len().div_ceil(4) as u32
}
