//! Meters the runtime cost of rules, and stops them at the server's limits.

use super::RuntimeError;
use crate::go::pattern::PatternCache;
use crate::release::FeatureSet;
use std::cell::Cell;
use std::fmt::{self, Display, Formatter};

use structural_schema_types::server::MAX_RUNTIME_COST;
const MAX_COST_PER_OBJECT: u64 = 10_000_000;

/// The limit on work per object, in bytes read. The server's cost model omits some work: `size` of
/// a long string costs 1, and so does doubling a list. The server relies on a timeout for those
/// cases.
const MAX_WORK_PER_OBJECT: u64 = 1 << 32;
/// The work of visiting one item of a list or map, in the units of `MAX_WORK_PER_OBJECT`.
pub(crate) const WORK_PER_VISIT: u64 = 128;
/// The work units charged for allocating one byte, high enough to bound memory use.
pub(crate) const WORK_PER_ALLOCATED_BYTE: u64 = 8;
/// The work units charged for inserting one item into a new list or map.
pub(crate) const WORK_PER_NEW_ITEM: u64 = 64 * WORK_PER_ALLOCATED_BYTE;

/// The remaining cost and work for one object.
#[derive(Clone, Copy)]
pub(crate) struct CostBudget {
    cost: u64,
    work: u64,
}

impl Default for CostBudget {
    fn default() -> Self {
        CostBudget { cost: MAX_COST_PER_OBJECT, work: MAX_WORK_PER_OBJECT }
    }
}

/// The exceeded limit that stops all further rules.
pub(crate) enum LimitError {
    RuleCost,
    ObjectCost,
    Work,
}

impl Display for LimitError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            LimitError::RuleCost => {
                write!(f, "one evaluation exceeded the cost limit of {MAX_RUNTIME_COST}")
            }
            LimitError::ObjectCost => {
                write!(f, "the rules exceeded the cost limit of {MAX_COST_PER_OBJECT} per object")
            }
            LimitError::Work => write!(
                f,
                "CEL evaluation exceeded the checker's limit of {MAX_WORK_PER_OBJECT} work units \
                 per object"
            ),
        }
    }
}

/// Counts the cost and the work of one evaluation.
pub(crate) struct CostMeter<'a> {
    pub features: FeatureSet<'a>,
    /// The patterns whose compilation was already charged as work.
    pub patterns: &'a PatternCache,
    limit: CostBudget,
    cost: Cell<u64>,
    work: Cell<u64>,
}

impl CostBudget {
    pub fn get_spent_cost(self) -> u64 {
        MAX_COST_PER_OBJECT - self.cost + (MAX_WORK_PER_OBJECT - self.work) / WORK_PER_VISIT
    }

    pub fn select_minimum(self, other: CostBudget) -> CostBudget {
        CostBudget { cost: self.cost.min(other.cost), work: self.work.min(other.work) }
    }

    /// Runs `evaluate` with a new meter, and subtracts its cost and work from this budget.
    pub fn run_with_meter<T>(
        &mut self,
        features: FeatureSet,
        patterns: &PatternCache,
        evaluate: impl FnOnce(&CostMeter) -> T,
    ) -> T {
        let limit = CostBudget { cost: self.cost.min(MAX_RUNTIME_COST), work: self.work };
        let meter = CostMeter { features, patterns, limit, cost: Cell::new(0), work: Cell::new(0) };
        let result = evaluate(&meter);
        self.cost = self.cost.saturating_sub(meter.cost.get());
        self.work = self.work.saturating_sub(meter.work.get());
        result
    }
}

impl CostMeter<'_> {
    pub fn cost(&self) -> u64 {
        self.cost.get()
    }

    /// Adds `cost` in the server's units. Fails if the total exceeds the limit.
    pub(crate) fn add_cost(&self, cost: u64) -> Result<(), RuntimeError> {
        let total = self.cost.get().saturating_add(cost);
        self.cost.set(total);
        match self.limit.cost {
            limit if total <= limit => Ok(()),
            MAX_RUNTIME_COST => Err(RuntimeError::Limit(LimitError::RuleCost)),
            _ => Err(RuntimeError::Limit(LimitError::ObjectCost)),
        }
    }

    /// Adds `work` that the server's cost model omits. Fails if the total exceeds the limit.
    pub(crate) fn add_work(&self, work: u64) -> Result<(), RuntimeError> {
        self.work.set(self.work.get().saturating_add(work));
        if self.work.get() > self.limit.work {
            Err(RuntimeError::Limit(LimitError::Work))
        } else {
            Ok(())
        }
    }
}
