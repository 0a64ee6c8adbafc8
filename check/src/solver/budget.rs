//! Limits a search by a step count instead of a timeout, so that results are deterministic.

use std::cell::Cell;
use std::rc::Rc;

/// The default limit for one query. A step is about one predicate evaluation on one value.
const STEPS_PER_QUERY: u64 = 1_000_000;
/// The initial total budget, as a multiple of the per-query limit.
const MAX_EXHAUSTED_QUERIES: u64 = 20;
/// The steps that each query adds to the total budget, so that it scales with the size of the CRD.
const STEPS_ADDED_PER_QUERY: u64 = 10_000;

/// A step budget. Clones share the same counters.
#[derive(Clone)]
pub(crate) struct StepBudget(Rc<StepCounters>);

struct StepCounters {
    query_limit: u64,
    query_remaining: Cell<u64>,
    total_remaining: Cell<u64>,
}

impl Default for StepBudget {
    fn default() -> Self {
        StepBudget::with_query_limit(STEPS_PER_QUERY)
    }
}

impl StepBudget {
    pub fn with_query_limit(steps: u64) -> Self {
        let (query_remaining, total_remaining) =
            (steps.into(), (MAX_EXHAUSTED_QUERIES * steps).into());
        StepBudget(Rc::new(StepCounters { query_limit: steps, query_remaining, total_remaining }))
    }

    /// Adds `STEPS_ADDED_PER_QUERY` to the total budget, and resets the per-query budget.
    pub fn start_query(&self) {
        self.0.total_remaining.update(|remaining| remaining + STEPS_ADDED_PER_QUERY);
        self.0.query_remaining.set(self.0.query_limit.min(self.0.total_remaining.get()));
    }

    /// Subtracts `steps`, and returns whether any remain.
    pub fn consume_steps(&self, steps: usize) -> bool {
        for remaining in [&self.0.query_remaining, &self.0.total_remaining] {
            remaining.set(remaining.get().saturating_sub(steps as u64));
        }
        !self.is_exhausted()
    }

    pub fn is_exhausted(&self) -> bool {
        self.0.query_remaining.get() == 0
    }
}
