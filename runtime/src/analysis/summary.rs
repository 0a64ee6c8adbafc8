//! Computes the summary of a struct or an enum from the summaries of its fields and variants.

use super::cost;
use crate::const_str;
use crate::shape::cost::{NestedCosts, RuleCosts};
use crate::shape::summary::{MAX_DEPTH, MAX_NODES, Summary, node_flags, subtree_flags};
use crate::shape::*;

/// The maximum number of optional keys in a key count, which needs one branch for each subset of
/// them.
pub(crate) const MAX_COUNTED_KEYS: u16 = 6;

/// The minimum serialized size of a field in bytes, as in `"a":0,`.
const MIN_FIELD_BYTES: u32 = 6;

impl Summary {
    pub(crate) const fn has_flag(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    pub(crate) const fn exceeds_limits(&self) -> bool {
        const MAX_KEYS: u16 = MAX_NODES as u16;
        // A constant in a pattern needs no evaluation step.
        !matches!(self, Summary { nodes: ..=MAX_NODES, keys: ..=MAX_KEYS, depth: ..=MAX_DEPTH, .. })
            || self.flags & subtree_flags::NO_SCHEMA != 0
    }

    /// Whether every field and variant took the fast path and has no error, so that only the keys
    /// that they share remain to be checked.
    pub(crate) const fn passed_fast_path(&self) -> bool {
        const FAILURE_FLAGS: u32 = node_flags::NEEDS_FULL_CHECK
            | node_flags::HAS_MEMBER_ERROR
            | node_flags::CANNOT_COUNT_KEYS
            | subtree_flags::NO_SCHEMA;
        self.flags & FAILURE_FLAGS == 0
    }

    pub(crate) const fn is_untyped(&self) -> bool {
        self.types.is_untyped() && !self.has_flag(node_flags::FROM_JSON_SCHEMA)
    }

    /// Whether server-side apply could store null for this value, unless a `not` on the parent
    /// rejects the null.
    pub(crate) const fn needs_null_test(&self) -> bool {
        self.is_untyped() && !self.has_flag(node_flags::NULLABLE)
    }

    /// Returns the costs of all generated rules, given that the value is not flattened into
    /// another.
    pub(crate) const fn compute_total_cost(&self) -> NestedCosts {
        self.cost.saturating_add(NestedCosts::from_node_rules(self.own_rules, self.min_bytes))
    }

    pub(crate) const fn add_field(&mut self, field: &Field, summary: &Summary) {
        let flags = field.flags;
        if flags & FieldFlags::FLATTEN != 0 {
            return self.add_flattened(summary);
        }
        self.add_child(flags & FieldFlags::METADATA != 0, summary);
        if summary.flags & node_flags::IMMUTABLE != 0
            && flags & (FieldFlags::DEFAULT_VALUE | FieldFlags::ALIAS) != 0
        {
            self.own_rules =
                self.own_rules.saturating_add(RuleCosts::from_cost(summary.comparison_cost as u64));
        }
        if flags & FieldFlags::ALIAS != 0 {
            self.flags |= node_flags::HAS_BRANCHES;
            return;
        }
        if flags & FieldFlags::SKIP_DESERIALIZING != 0 {
            self.flags |= node_flags::LEAVES_KEYS_IN_BUFFER;
        }
        if flags & FieldFlags::OPTIONAL != 0 || summary.flags & node_flags::OPTIONAL != 0 {
            self.optional_keys += 1;
        } else if flags & (FieldFlags::ALIASED | FieldFlags::SERVER_DEFAULT) == 0
            && summary.flags & node_flags::HIDDEN_FROM_CEL == 0
        {
            self.add_required_keys(1);
        }
    }

    /// Adds the minimum size of `keys` required, CEL-visible keys to `min_bytes`.
    pub(crate) const fn add_required_keys(&mut self, keys: u32) {
        self.min_bytes = match self.min_bytes as u32 + keys * MIN_FIELD_BYTES {
            bytes @ ..1000 => bytes as u16,
            _ => 1000,
        };
    }

    /// Adds `child` as the value of one property.
    const fn add_child(&mut self, is_metadata: bool, child: &Summary) {
        self.add_nested_totals(child);
        self.keys += 1;
        if is_metadata {
            self.flags |= subtree_flags::METADATA_KEY
                | if child.needs_null_test() { node_flags::HAS_MEMBER_ERROR } else { 0 };
        }
        if child.flags & subtree_flags::ANY_RULE != 0 {
            self.cost = self
                .cost
                .saturating_add(NestedCosts::from_node_rules(child.own_rules, child.min_bytes));
            if child.flags & node_flags::IMMUTABLE != 0 {
                self.own_rules = self.own_rules.saturating_add(cost::REMOVAL_RULE);
            }
        }
    }

    const fn add_nested_totals(&mut self, member: &Summary) {
        self.flags |= member.flags & subtree_flags::ANY;
        self.nodes += member.nodes;
        if member.depth >= self.depth {
            self.depth = member.depth + 1;
        }
        if member.flags & subtree_flags::ANY_RULE != 0 {
            self.cost = self.cost.saturating_add(member.cost);
        }
    }

    /// Merges the keys and rules of `part` into this node. Each rule gets a guard that costs
    /// `guard_cost`.
    const fn merge_part(&mut self, part: &Summary, guard_cost: u32) {
        self.add_nested_totals(part);
        self.flags |= part.flags
            & (node_flags::CATCH_ALL
                | node_flags::PRESERVES_UNKNOWN_FIELDS
                | node_flags::HAS_BRANCHES);
        self.keys = self.keys.saturating_add(part.keys);
        if !part.own_rules.is_zero() {
            self.own_rules =
                self.own_rules.saturating_add(part.own_rules.add_guard_cost(guard_cost));
        }
        if part.has_flag(node_flags::HAS_EXTENSIONS) {
            self.flags |= node_flags::HAS_EXTENSIONS | node_flags::INHERITS_EXTENSIONS;
        }
    }

    pub(crate) const fn add_flattened(&mut self, part: &Summary) {
        let optional = part.has_flag(node_flags::OPTIONAL);
        self.merge_part(part, if optional { part.keys as u32 + 1 } else { 0 });
        self.clear_reported_flags(part.flags & subtree_flags::UNREADABLE_FROM_BUFFER);
        self.flags |=
            node_flags::LEAVES_KEYS_IN_BUFFER | if optional { node_flags::HAS_BRANCHES } else { 0 };
        if part.has_flag(node_flags::DENIES_SIBLING_FIELDS) {
            self.flags |= node_flags::DENIES_UNKNOWN_FIELDS | node_flags::DENIES_SIBLING_FIELDS;
        }
        self.optional_keys = self.optional_keys.saturating_add(if optional {
            part.keys
        } else {
            part.optional_keys
        });
    }

    pub(crate) const fn finish_struct(&mut self, struct_shape: &Struct) {
        self.types = JsonTypes::OBJECT;
        if struct_shape.flags & StructFlags::DENIES_UNKNOWN_FIELDS != 0 {
            self.flags |= node_flags::DENIES_UNKNOWN_FIELDS
                | if struct_shape.flags & StructFlags::FLATTENS != 0 {
                    node_flags::DENIES_SIBLING_FIELDS
                } else {
                    0
                };
        }
        if self.flags & node_flags::DENIES_UNKNOWN_FIELDS != 0
            && self.optional_keys > MAX_COUNTED_KEYS
        {
            self.flags |=
                node_flags::TOO_MANY_OPTIONAL_KEYS | subtree_flags::TOO_MANY_OPTIONAL_KEYS;
            self.flag_uncountable_keys();
        }
    }

    pub(crate) const fn add_unit_variant(&mut self, owner: &Enum, variant: &Variant) {
        self.keys += 1;
        match owner.tagging {
            _ if variant.flags & VariantFlags::UNTAGGED != 0 => self.flags |= node_flags::NULLABLE,
            Tagging::External => self.types = self.types.or(JsonTypes::STRING),
            _ => self.types = self.types.or(JsonTypes::OBJECT),
        }
    }

    pub(crate) const fn add_variant(&mut self, owner: &Enum, variant: &Variant, content: &Summary) {
        const TAG_TEST_COST: u32 = 3;
        let untagged = variant.flags & VariantFlags::UNTAGGED != 0;
        self.flags |= content.flags & node_flags::HAS_MEMBER_ERROR;
        match owner.tagging {
            _ if untagged => {
                self.merge_part(content, 0);
                self.flags |= content.flags
                    & (node_flags::NULLABLE
                        | node_flags::ANY_JSON
                        | node_flags::HIDDEN_FROM_CEL
                        | node_flags::FROM_JSON_SCHEMA);
                // Two lists may have items of different types.
                if self.types.intersects(JsonTypes::LIST)
                    && content.types.intersects(JsonTypes::LIST)
                {
                    self.flags |= node_flags::HIDDEN_FROM_CEL;
                }
                self.types = self.types.or(content.types);
            }
            Tagging::Internal { .. } => {
                // The rule for an immutable field also tests the old object's tag.
                let test_count = if content.has_flag(subtree_flags::TRANSITION) { 3 } else { 1 };
                self.merge_part(content, TAG_TEST_COST * test_count)
            }
            Tagging::External => self.add_child(const_str::is_metadata(variant.name), content),
            Tagging::Adjacent { content: key, .. } => {
                self.add_child(const_str::is_metadata(key), content)
            }
        }
        if !untagged {
            self.types = self.types.or(JsonTypes::OBJECT);
        }
        if untagged || matches!(owner.tagging, Tagging::Internal { .. }) {
            self.flags |= content.flags
                & (node_flags::DENIES_UNKNOWN_FIELDS | node_flags::TOO_MANY_OPTIONAL_KEYS);
        }
    }

    pub(crate) const fn finish_enum(&mut self, owner: &Enum) {
        self.flags |= node_flags::HAS_BRANCHES;
        match owner.tagging {
            Tagging::External => {
                if matches!(owner.variants, [Variant { flags, .. }, ..]
                    if *flags & VariantFlags::UNTAGGED == 0)
                {
                    self.flags |= node_flags::DENIES_UNKNOWN_FIELDS;
                }
            }
            Tagging::Internal { .. } => self.keys = self.keys.saturating_add(1),
            Tagging::Adjacent { denies_unknown_fields, .. } => {
                self.flags |=
                    if *denies_unknown_fields { node_flags::DENIES_UNKNOWN_FIELDS } else { 0 };
                self.keys = if owner.has_untagged() { self.keys.saturating_add(2) } else { 2 };
                self.optional_keys = 2;
            }
        }
        if owner.has_untagged() || matches!(owner.tagging, Tagging::Internal { .. }) {
            self.flags |= node_flags::LEAVES_KEYS_IN_BUFFER
                | if self.has_flag(node_flags::DENIES_UNKNOWN_FIELDS) {
                    node_flags::DENIES_SIBLING_FIELDS
                } else {
                    0
                };
            self.optional_keys = self.keys;
        }
        if owner.uses_buffer() {
            self.clear_reported_flags(subtree_flags::UNREADABLE_FROM_BUFFER);
        }
        if self.is_untyped() || self.has_flag(node_flags::ANY_JSON) {
            self.clear_reported_flags(
                subtree_flags::ANY_RULE
                    | subtree_flags::ANY_TRANSITION
                    | node_flags::HAS_EXTENSIONS
                    | node_flags::INHERITS_EXTENSIONS,
            );
            self.flags |= node_flags::HIDDEN_FROM_CEL | node_flags::PRESERVES_UNKNOWN_FIELDS;
            (self.cost, self.own_rules) = (NestedCosts::ZERO, RuleCosts::ZERO);
        }
        if self.has_flag(node_flags::ANY_JSON) {
            let flags = Summary::ANY_JSON.flags
                | self.flags
                    & (subtree_flags::UNROLLED
                        | node_flags::HAS_MEMBER_ERROR
                        | node_flags::NEEDS_FULL_CHECK);
            *self = Summary { flags, nodes: self.nodes, depth: self.depth, ..Summary::ANY_JSON };
        }
        self.flag_uncountable_keys();
    }

    /// Replaces `flags`, which are errors in this type, with `HAS_MEMBER_ERROR`, so that enclosing
    /// types do not report them again.
    const fn clear_reported_flags(&mut self, flags: u32) {
        if self.flags & flags != 0 {
            self.flags = self.flags & !flags | node_flags::HAS_MEMBER_ERROR;
        }
    }

    const fn flag_uncountable_keys(&mut self) {
        if self.has_flag(node_flags::PRESERVES_UNKNOWN_FIELDS)
            && self.has_flag(node_flags::TOO_MANY_OPTIONAL_KEYS)
        {
            self.flags = self.flags
                & !(node_flags::TOO_MANY_OPTIONAL_KEYS | subtree_flags::TOO_MANY_OPTIONAL_KEYS)
                | node_flags::CANNOT_COUNT_KEYS;
        }
    }
}
