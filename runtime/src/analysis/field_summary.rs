//! The full summary of one field, whose type is any number of lists and maps around a scalar, a
//! struct or an enum.
//!
//! Containers are traversed from the outermost to the innermost, because the markers that limit a
//! list may be on any type that wraps it.

use super::summary::MAX_COUNTED_KEYS;
use super::traversal::{CostMode, PendingSummary, SummaryTraversal, has_self_contained_members};
use super::{cost, immutable};
use crate::const_str;
use crate::shape::cost::{NestedCosts, RuleCosts};
use crate::shape::cursor::{ShapeCursor, UnwrappedShape};
use crate::shape::identity::hash_named_type;
use crate::shape::map_keys::{MapKeys, classify_map_keys};
use crate::shape::summary::{MAX_DEPTH, MAX_NODES, Summary, node_flags, subtree_flags};
use crate::shape::*;

/// An error in the lists and maps of a field. `verify` formats its message.
#[derive(Clone, Copy)]
pub(crate) enum ContainerError {
    /// A transition rule is inside the list at this level, which has no keys.
    Uncorrelated(ContainerLevel),
    /// A generated rule is over budget, and this list or map has no bound.
    Unbounded(ContainerLevel),
    /// A generated rule is over budget, though every list and map above the rule has a maximum
    /// size.
    OverBudget,
    /// The values of a map with a key rule are untyped, so the API server rejects the rule.
    MapHiddenFromCel,
    /// A value with `immutable` inside can move from a map key to that key's alias.
    AliasedKeys,
}

/// The nesting level of a list or map within a field: 0 is the field itself.
#[derive(Clone, Copy)]
pub(crate) struct ContainerLevel {
    pub depth: u16,
    pub is_map: bool,
}

pub(crate) enum FieldProgress {
    Done(Summary, Option<ContainerError>),
    /// The field contains a struct or an enum whose summary must be computed first.
    Pending(PendingSummary),
}

/// The accumulated effect of the enclosing containers on the next node.
struct ContainerContext {
    depth: u16,
    /// The maximum number of values for this node in one object, or `None` if unbounded.
    cardinality: Option<u64>,
    /// The number of occurrences of the node in the schema.
    copies: u32,
    first_unbounded: Option<ContainerLevel>,
    uncorrelated: Option<ContainerLevel>,
    /// The node flags that propagate from the next node to the field's summary.
    propagated_flags: u32,
    in_list: bool,
    below_key_rule: bool,
    below_aliased_keys: bool,
}

pub(crate) const fn summarize_field(
    mut cursor: ShapeCursor,
    traversal: &mut SummaryTraversal,
) -> FieldProgress {
    let (mut field_summary, mut error) = (Summary::EMPTY, None);
    let mut context = ContainerContext {
        depth: 0,
        cardinality: Some(1),
        copies: 1,
        first_unbounded: None,
        uncorrelated: None,
        propagated_flags: node_flags::HIDDEN_FROM_CEL | node_flags::TOO_MANY_OPTIONAL_KEYS,
        in_list: false,
        below_key_rule: false,
        below_aliased_keys: false,
    };
    loop {
        let unwrapped = cursor.unwrap_shape();
        if unwrapped.is_cyclic || context.depth > MAX_DEPTH {
            return FieldProgress::Done(Summary::NO_SCHEMA, None);
        }
        let is_truncated = matches!(unwrapped.unrolled, Some((times, owner))
            if !traversal.try_enter_unrolled_edge(times, hash_named_type(owner) as u32));
        let mut node = match unwrapped.body {
            _ if is_truncated => Summary::EMPTY,
            Shape::Struct(_) | Shape::Enum(_) => {
                match traversal.find_cached_summary(unwrapped.owner) {
                    Some(summary) => *summary,
                    // `unwrapped.body` depends on no other summary, and a direct call is cheaper
                    // than restarting this field.
                    None if has_self_contained_members(unwrapped.body) => {
                        traversal.summarize_body(unwrapped.body)
                    }
                    None => {
                        return FieldProgress::Pending(PendingSummary {
                            body: unwrapped.body,
                            owner: unwrapped.owner,
                        });
                    }
                }
            }
            _ => summarize_node(&unwrapped),
        };
        if unwrapped.marked && !is_truncated {
            apply_markers(&unwrapped, traversal.costs, &mut node);
        }
        if unwrapped.in_option {
            node.flags |= if unwrapped.optional {
                node_flags::NULLABLE | node_flags::OPTIONAL
            } else {
                node_flags::NULLABLE
            };
        }
        if unwrapped.unrolled.is_some() {
            node.flags |= subtree_flags::UNROLLED;
        }
        if context.depth == 0 {
            field_summary = node;
        } else {
            context.add_node(&mut field_summary, &node, &mut error);
        }
        cursor = match unwrapped.body {
            Shape::List(inner, _) | Shape::Map { value: inner, .. } if !is_truncated => {
                unwrapped.get_element_cursor(*inner)
            }
            _ => break,
        };
        context.enter_container(&unwrapped, &node);
    }
    if field_summary.nodes > MAX_NODES || field_summary.depth > MAX_DEPTH {
        return FieldProgress::Done(Summary::NO_SCHEMA, None);
    }
    if field_summary.flags & subtree_flags::ANY_RULE != 0
        && field_summary.compute_total_cost().has_rule_over_budget()
    {
        error = Some(match context.first_unbounded {
            Some(level) => ContainerError::Unbounded(level),
            None => ContainerError::OverBudget,
        });
        (field_summary.cost, field_summary.own_rules) = (NestedCosts::ZERO, RuleCosts::ZERO);
    }
    FieldProgress::Done(field_summary, error)
}

impl ContainerContext {
    const fn enter_container(&mut self, container: &UnwrappedShape, summary: &Summary) {
        let level = ContainerLevel {
            depth: self.depth,
            is_map: matches!(container.body, Shape::Map { .. }),
        };
        self.depth += 1;
        self.in_list = !level.is_map;
        if let Shape::Map { key, .. } = container.body {
            self.propagated_flags &= !node_flags::TOO_MANY_OPTIONAL_KEYS;
            if !summary.has_flag(subtree_flags::TYPED_MAP) {
                self.propagated_flags = 0;
            }
            self.below_aliased_keys |= !summary.has_flag(node_flags::IMMUTABLE)
                && matches!(ShapeCursor::new(*key).unwrap_shape().body, Shape::Enum(owner)
                    if owner.has_variant_with(VariantFlags::ALIAS));
            match classify_map_keys(*key) {
                MapKeys::Listed(names) => {
                    self.copies = self.copies.saturating_mul(names.len() as u32);
                    self.below_key_rule = false;
                    return;
                }
                MapKeys::CheckedByRule { .. } => self.below_key_rule = true,
                _ => {}
            }
        } else if self.uncorrelated.is_none() && !has_marker!(container, Marker::ListMapKeys(_)) {
            self.uncorrelated = Some(level);
        }
        let max_count = container.get_count_limit(if level.is_map {
            Count::MAX_PROPERTIES
        } else {
            Count::MAX_ITEMS
        });
        self.cardinality = match (self.cardinality, max_count) {
            (Some(cardinality), Some(max_count)) => {
                Some(cardinality.saturating_mul(max_count as u64))
            }
            _ => None,
        };
        if max_count.is_none() && self.first_unbounded.is_none() {
            self.first_unbounded = Some(level);
        }
    }

    /// Adds the descendant `node` to `field_summary`, and stores any container error in `error`.
    const fn add_node(
        &self,
        field_summary: &mut Summary,
        node: &Summary,
        error: &mut Option<ContainerError>,
    ) {
        let mut flags = node.flags & (subtree_flags::ANY | self.propagated_flags);
        if self.in_list && node.flags & node_flags::NULLABLE == 0 {
            flags |= subtree_flags::NON_NULL_ITEMS;
        }
        if self.below_key_rule && node.flags & node_flags::HIDDEN_FROM_CEL != 0 {
            *error = Some(ContainerError::MapHiddenFromCel);
        }
        if let Some(level) = self.uncorrelated
            && flags & subtree_flags::TRANSITION != 0
        {
            *error = Some(ContainerError::Uncorrelated(level));
            flags &= !(subtree_flags::ANY_TRANSITION | subtree_flags::ANY_RULE);
        }
        if self.below_aliased_keys && flags & subtree_flags::IMMUTABLE != 0 {
            *error = Some(ContainerError::AliasedKeys);
        }
        if flags & subtree_flags::ANY_RULE != 0 {
            field_summary.cost = field_summary.cost.saturating_add(
                node.compute_total_cost()
                    .multiply_by_cardinality(self.cardinality)
                    .multiply_by_copies(self.copies),
            );
        }
        field_summary.flags |= flags;
        field_summary.nodes =
            field_summary.nodes.saturating_add(node.nodes.saturating_mul(self.copies));
        field_summary.depth = self.depth + node.depth;
    }
}

/// Returns the summary of `unwrapped`, which is a scalar, or a list or map without its contents.
const fn summarize_node(unwrapped: &UnwrappedShape) -> Summary {
    const NUMERIC: Summary = Summary { min_bytes: 1, types: JsonTypes::INTEGER, ..Summary::EMPTY };
    match unwrapped.body {
        Shape::String(_) => const { Summary { types: JsonTypes::STRING, ..Summary::EMPTY } },
        Shape::Integer(integer) if integer.is_wide() => {
            Summary { flags: subtree_flags::WIDE_INTEGER, ..NUMERIC }
        }
        Shape::Integer(_) => NUMERIC,
        Shape::Float(_) => Summary { types: JsonTypes::NUMBER, ..NUMERIC },
        Shape::Boolean => {
            const { Summary { types: JsonTypes::BOOLEAN, min_bytes: 4, ..Summary::EMPTY } }
        }
        Shape::List(..) => const { Summary { types: JsonTypes::LIST, ..Summary::EMPTY } },
        Shape::Map { key, value } => summarize_map(unwrapped, *key, *value),
        Shape::Null => Summary::NULL,
        Shape::FromJsonSchema(_) => Summary {
            flags: node_flags::FROM_JSON_SCHEMA | subtree_flags::TYPED_MAP,
            types: JsonTypes::ALL,
            ..Summary::EMPTY
        },
        _ => Summary::ANY_JSON,
    }
}

const fn summarize_map(map: &UnwrappedShape, key: Ref, value: Ref) -> Summary {
    let mut summary = Summary {
        flags: node_flags::LEAVES_KEYS_IN_BUFFER,
        types: JsonTypes::OBJECT,
        ..Summary::EMPTY
    };
    let value = map.get_element_cursor(value).unwrap_shape();
    match classify_map_keys(key) {
        MapKeys::Listed(names) => {
            (summary.keys, summary.optional_keys) = (names.len() as u16, names.len() as u16);
            summary.flags |= node_flags::DENIES_UNKNOWN_FIELDS | node_flags::DENIES_SIBLING_FIELDS;
            if summary.keys > MAX_COUNTED_KEYS {
                summary.flags |=
                    node_flags::TOO_MANY_OPTIONAL_KEYS | subtree_flags::TOO_MANY_OPTIONAL_KEYS;
            }
            for_each!(for name in names {
                if const_str::is_metadata(name.name) {
                    summary.flags |= subtree_flags::METADATA_KEY;
                }
            });
            return summary;
        }
        keys @ MapKeys::CheckedByRule { integers, .. } => {
            summary.flags |= subtree_flags::KEY_RULE
                | node_flags::HAS_EXTENSIONS
                | if integers { subtree_flags::INTEGER_KEYS } else { 0 };
            summary.own_rules = cost::estimate_key_rule(map, &value, &keys);
        }
        _ => {}
    }
    summary.flags |= node_flags::CATCH_ALL
        | node_flags::PRESERVES_UNKNOWN_FIELDS
        | if value.is_any_json() { 0 } else { subtree_flags::TYPED_MAP };
    summary
}

const fn apply_markers(unwrapped: &UnwrappedShape, costs: CostMode, node: &mut Summary) {
    if unwrapped.requires_unique_items() {
        node.flags |= node_flags::HAS_EXTENSIONS | subtree_flags::MERGE_MARKER;
    }
    let mut markers = unwrapped.iter_markers();
    while let Some(marker) = markers.next() {
        if marker.is_extension() {
            node.flags |= node_flags::HAS_EXTENSIONS
                | if marker.is_rule() { subtree_flags::RULE } else { subtree_flags::MERGE_MARKER };
        }
        match marker {
            Marker::Validation(Rule { transition: true, .. }) => {
                node.flags |= subtree_flags::TRANSITION
            }
            Marker::Immutable(_)
                if node.flags & (node_flags::IMMUTABLE | subtree_flags::NO_SCHEMA) == 0 =>
            {
                node.flags |= subtree_flags::ANY_TRANSITION | node_flags::IMMUTABLE;
                // A value that cannot be compared is reported at the marker.
                if let CostMode::All = costs
                    && let Ok(comparison) = immutable::analyze_comparison(unwrapped)
                {
                    let uses_equality_operator = comparison.uses_equality_operator
                        && !node.types.is(JsonTypes::INT_OR_STRING);
                    let rule = if uses_equality_operator {
                        cost::estimate_equality_rule(unwrapped, node.types)
                    } else {
                        RuleCosts::from_cost(comparison.estimate_cost())
                    };
                    node.own_rules = node.own_rules.saturating_add(rule);
                    node.comparison_cost = comparison.estimate_cost_with_default(unwrapped) as u32;
                }
            }
            Marker::Presence(_, names) => {
                node.own_rules =
                    node.own_rules.saturating_add(cost::estimate_presence_rule(unwrapped, names))
            }
            Marker::Resource(Resource { generated: true, name: Some(name), .. }) => {
                let mut name_summary = Summary::EMPTY;
                apply_markers(&ShapeCursor::new(*name).unwrap_shape(), costs, &mut name_summary);
                node.flags |= name_summary.flags & subtree_flags::ANY;
            }
            Marker::MaxBytes(max) => {
                node.own_rules =
                    node.own_rules.saturating_add(cost::estimate_byte_length_rule(*max))
            }
            Marker::PreserveUnknownFields => node.flags |= node_flags::PRESERVES_UNKNOWN_FIELDS,
            Marker::EmbeddedResource if node.has_flag(node_flags::ANY_JSON) => {
                node.flags &=
                    !(node_flags::ANY_JSON | node_flags::NULLABLE | node_flags::HIDDEN_FROM_CEL);
                node.types = JsonTypes::OBJECT;
            }
            _ => {}
        }
    }
}
