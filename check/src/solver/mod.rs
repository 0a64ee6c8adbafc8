//! Generates small, valid and deterministic objects from a schema.
//!
//! Keywords, junctors and CEL rules are translated to formulas. The solver then finds a value that
//! satisfies a formula, proves it unsatisfiable, or returns an unknown result. Each module imports
//! only from earlier rows:
//!
//! | Module | Responsibility |
//! |---|---|
//! | `budget` | Limits the number of search steps |
//! | `term`, `single_rule` | A rule's normalized syntax tree, and its evaluation in isolation |
//! | `schema_node` | A position in an object, with its schema and rules |
//! | `strings` | Generates strings for patterns and formats |
//! | `formula` | Formulas, and the translation of schemas to them |
//! | `search` | Finds a value that satisfies a formula |
//! | `served_version` | A served CRD version, whose checker verifies each object |
//! | `excerpt` | Abbreviates an object for a message |

mod budget;
mod excerpt;
pub(crate) mod formula;
mod schema_node;
mod search;
mod served_version;
pub(crate) mod single_rule;
pub(crate) mod strings;
pub(crate) mod term;

pub(crate) use budget::StepBudget;
pub(crate) use excerpt::ObjectExcerpt;
pub(crate) use schema_node::{NodeRole, SchemaNode, apply_schema_defaults};
pub(crate) use search::{
    MAX_SHORT_LIST_ITEMS, Solver, SolverError, SolverResult, generate_neighbors,
};
pub(crate) use served_version::{ServedVersion, SolverCrd};

use crate::input::stack::{RecursionDepth, ensure_stack};

/// Runs `search` on a stack large enough for the deepest schema and rule. Untouched pages use no
/// memory.
pub(crate) fn run_with_solver_stack<T>(search: impl FnOnce() -> T) -> T {
    ensure_stack(RecursionDepth::Document(8000), search)
}
