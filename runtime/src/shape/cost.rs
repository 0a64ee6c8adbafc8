//! Sums the estimated costs of generated CEL rules with the API server's algorithm.

use structural_schema_types::server::{MAX_REQUEST_BYTES, MAX_RULE_COST, MAX_SCHEMA_COST};

/// The size in bytes that the API server assumes for a value without a size limit.
pub(crate) const REQUEST_BYTES: u64 = MAX_REQUEST_BYTES as u64;

/// The maximum and the total cost of a set of rules.
#[derive(Clone, Copy)]
#[cfg_attr(test, derive(Debug, PartialEq))]
pub(crate) struct RuleCosts {
    max: u32,
    total: u32,
}

impl RuleCosts {
    pub const ZERO: RuleCosts = RuleCosts { max: 0, total: 0 };

    pub const fn from_cost(cost: u64) -> RuleCosts {
        RuleCosts { max: 1, total: 1 }.saturating_mul(cost)
    }

    pub const fn is_zero(self) -> bool {
        self.total == 0
    }

    pub const fn saturating_add(self, other: RuleCosts) -> RuleCosts {
        let max = if self.max > other.max { self.max } else { other.max };
        RuleCosts { max, total: self.total.saturating_add(other.total) }
    }

    /// Adds `guard_cost` to every rule. Each rule costs at least 2, so there are at most
    /// `total / 2` rules.
    pub const fn add_guard_cost(self, guard_cost: u32) -> RuleCosts {
        if self.is_zero() {
            return self;
        }
        let total_guard_cost = guard_cost.saturating_mul(self.total / 2);
        RuleCosts {
            max: self.max.saturating_add(guard_cost),
            total: self.total.saturating_add(total_guard_cost),
        }
    }

    const fn saturating_mul(self, factor: u64) -> RuleCosts {
        let factor = if factor > u32::MAX as u64 { u32::MAX } else { factor as u32 };
        RuleCosts { max: self.max.saturating_mul(factor), total: self.total.saturating_mul(factor) }
    }
}

/// The costs of the rules in a subtree, which are multiplied by the cardinality of the enclosing
/// lists and maps.
#[derive(Clone, Copy)]
#[cfg_attr(test, derive(Debug, PartialEq))]
pub(crate) struct NestedCosts {
    /// The costs of the rules whose enclosing containers so far are all bounded.
    bounded: RuleCosts,
    /// The costs of the `bounded` rules if an unbounded container encloses them later.
    if_unbounded: RuleCosts,
    /// The costs of the rules that are already inside an unbounded container. These costs are
    /// final.
    unbounded: RuleCosts,
}

impl NestedCosts {
    pub const ZERO: NestedCosts = NestedCosts {
        bounded: RuleCosts::ZERO,
        if_unbounded: RuleCosts::ZERO,
        unbounded: RuleCosts::ZERO,
    };

    /// Returns the `costs` of the rules on a node whose minimum serialized size is `min_bytes`.
    pub const fn from_node_rules(costs: RuleCosts, min_bytes: u16) -> NestedCosts {
        NestedCosts {
            bounded: costs,
            if_unbounded: costs.saturating_mul(REQUEST_BYTES / (min_bytes as u64 + 1)),
            unbounded: RuleCosts::ZERO,
        }
    }

    pub const fn saturating_add(self, other: NestedCosts) -> NestedCosts {
        NestedCosts {
            bounded: self.bounded.saturating_add(other.bounded),
            if_unbounded: self.if_unbounded.saturating_add(other.if_unbounded),
            unbounded: self.unbounded.saturating_add(other.unbounded),
        }
    }

    /// Returns the costs inside containers with this total `cardinality`. `None` means unbounded.
    pub const fn multiply_by_cardinality(self, cardinality: Option<u64>) -> NestedCosts {
        match cardinality {
            Some(cardinality) => {
                NestedCosts { bounded: self.bounded.saturating_mul(cardinality), ..self }
            }
            None => NestedCosts {
                unbounded: self.unbounded.saturating_add(self.if_unbounded),
                ..NestedCosts::ZERO
            },
        }
    }

    /// Returns the costs of `copies` occurrences of the node in the schema.
    pub const fn multiply_by_copies(self, copies: u32) -> NestedCosts {
        const fn multiply_total(costs: RuleCosts, copies: u32) -> RuleCosts {
            RuleCosts { total: costs.total.saturating_mul(copies), ..costs }
        }
        NestedCosts {
            bounded: multiply_total(self.bounded, copies),
            if_unbounded: multiply_total(self.if_unbounded, copies),
            unbounded: multiply_total(self.unbounded, copies),
        }
    }

    pub const fn has_rule_over_budget(self) -> bool {
        self.bounded.saturating_add(self.unbounded).max as u64 > MAX_RULE_COST
    }

    pub const fn is_total_over_budget(self) -> bool {
        self.bounded.saturating_add(self.unbounded).total as u64 > MAX_SCHEMA_COST
    }
}
