//! The summary of a type and its nested types. Each struct and enum has one in a static, which
//! `analysis` computes.

use super::JsonTypes;
use super::cost::{NestedCosts, RuleCosts};

/// The maximum nesting depth, counting each struct, enum, list and map.
pub(crate) const MAX_DEPTH: u16 = 256;
/// The maximum node count of a schema. A larger schema exceeds the API server's storage limit of
/// 1.5 MiB.
pub(crate) const MAX_NODES: u32 = 50_000;
/// The maximum nesting depth of flattened fields and enums in one JSON object. It keeps recursion
/// within the const evaluator's stack limit.
pub(crate) const MAX_MERGE_DEPTH: u8 = 24;

#[derive(Clone, Copy)]
#[cfg_attr(test, derive(Debug, PartialEq))]
pub struct Summary {
    pub(crate) flags: u32,
    pub(crate) nodes: u32,
    /// The costs of the generated rules on descendant nodes.
    pub(crate) cost: NestedCosts,
    /// The costs of the generated rules on the root node, which move to the parent if the value is
    /// flattened.
    pub(crate) own_rules: RuleCosts,
    /// For an immutable value, the maximum cost of the parent's rule that compares it with its
    /// default or an alias.
    pub(crate) comparison_cost: u32,
    pub(crate) depth: u16,
    /// An upper bound on the number of keys of the root node.
    pub(crate) keys: u16,
    pub(crate) optional_keys: u16,
    /// A lower bound on the serialized size in bytes, as the API server estimates it.
    pub(crate) min_bytes: u16,
    pub(crate) types: JsonTypes,
}

/// Flags that propagate from any descendant node. A flag is cleared by the type that reports it, so
/// that each error is reported once.
pub(crate) mod subtree_flags {
    pub const INTEGER_KEYS: u32 = 1;
    pub const WIDE_INTEGER: u32 = 1 << 1;
    pub const RULE: u32 = 1 << 2;
    pub const KEY_RULE: u32 = 1 << 3;
    pub const TRANSITION: u32 = 1 << 4;
    pub const TYPED_MAP: u32 = 1 << 5;
    pub const NON_NULL_ITEMS: u32 = 1 << 6;
    pub const METADATA_KEY: u32 = 1 << 7;
    pub const MERGE_MARKER: u32 = 1 << 8;
    pub const TOO_MANY_OPTIONAL_KEYS: u32 = 1 << 9;
    pub const UNROLLED: u32 = 1 << 10;
    /// The type is recursive or too large, or its derive failed. The other summary fields are then
    /// invalid.
    pub const NO_SCHEMA: u32 = 1 << 11;
    pub const IMMUTABLE: u32 = 1 << 31;

    pub const ANY: u32 = IMMUTABLE | ((1 << 12) - 1);
    pub const ANY_TRANSITION: u32 = TRANSITION | IMMUTABLE;
    pub const UNREADABLE_FROM_BUFFER: u32 = INTEGER_KEYS | WIDE_INTEGER;
    pub const ANY_RULE: u32 = RULE | KEY_RULE;
}

/// Flags that describe only the root node of a summary.
pub(crate) mod node_flags {
    pub const NULLABLE: u32 = 1 << 12;
    pub const OPTIONAL: u32 = 1 << 13;
    /// The schema accepts any JSON value.
    pub const ANY_JSON: u32 = 1 << 14;
    /// The schema is only known at run time, so the compile-time checks accept it.
    pub const FROM_JSON_SCHEMA: u32 = 1 << 15;
    /// CEL cannot read the value: it has several JSON types, or is a list or map of such values.
    pub const HIDDEN_FROM_CEL: u32 = 1 << 16;
    /// serde rejects unknown keys.
    pub const DENIES_UNKNOWN_FIELDS: u32 = 1 << 17;
    /// serde rejects unknown keys even when the value is flattened, including the keys of its
    /// sibling fields.
    pub const DENIES_SIBLING_FIELDS: u32 = 1 << 18;
    /// When flattened, the value does not consume its keys from serde's buffer, so sibling fields
    /// receive them too.
    pub const LEAVES_KEYS_IN_BUFFER: u32 = 1 << 19;
    pub const CATCH_ALL: u32 = 1 << 20;
    /// The API server does not prune unknown keys.
    pub const PRESERVES_UNKNOWN_FIELDS: u32 = 1 << 21;
    /// The value, or each of its items, rejects unknown keys and has too many optional keys for a
    /// schema to count.
    pub const TOO_MANY_OPTIONAL_KEYS: u32 = 1 << 22;
    /// Both `PRESERVES_UNKNOWN_FIELDS` and `TOO_MANY_OPTIONAL_KEYS` apply, which is an error in the
    /// summarized type.
    pub const CANNOT_COUNT_KEYS: u32 = 1 << 23;
    pub const HAS_BRANCHES: u32 = 1 << 24;
    /// The value has a CEL rule or another `x-kubernetes-*` keyword, which cannot go in a branch.
    pub const HAS_EXTENSIONS: u32 = 1 << 25;
    /// A variant or a flattened field contributed `HAS_EXTENSIONS`.
    pub const INHERITS_EXTENSIONS: u32 = 1 << 26;
    pub const IMMUTABLE: u32 = 1 << 27;
    /// A field or variant has an error, so `verify` must iterate over the members to locate it.
    pub const HAS_MEMBER_ERROR: u32 = 1 << 28;
    /// A field or variant was too complex for the fast path, so the summarized type needs the full
    /// checks.
    pub const NEEDS_FULL_CHECK: u32 = 1 << 29;
    /// Set only in a short summary: the value has markers that need the full check.
    pub const UNCHECKED_MARKERS: u32 = 1 << 30;
}

impl Summary {
    pub(crate) const EMPTY: Summary = Summary {
        flags: 0,
        nodes: 1,
        cost: NestedCosts::ZERO,
        own_rules: RuleCosts::ZERO,
        comparison_cost: 0,
        depth: 0,
        keys: 0,
        optional_keys: 0,
        min_bytes: 2,
        types: JsonTypes::NONE,
    };
    pub(crate) const NO_SCHEMA: Summary =
        Summary { flags: subtree_flags::NO_SCHEMA, ..Summary::EMPTY };
    pub(crate) const NULL: Summary = Summary {
        flags: node_flags::NULLABLE | node_flags::DENIES_UNKNOWN_FIELDS,
        ..Summary::EMPTY
    };
    pub(crate) const ANY_JSON: Summary = Summary {
        flags: node_flags::ANY_JSON
            | node_flags::NULLABLE
            | node_flags::HIDDEN_FROM_CEL
            | node_flags::CATCH_ALL
            | node_flags::PRESERVES_UNKNOWN_FIELDS
            | node_flags::LEAVES_KEYS_IN_BUFFER,
        types: JsonTypes::ALL,
        ..Summary::EMPTY
    };
}
