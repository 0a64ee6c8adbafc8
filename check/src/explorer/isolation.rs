//! Validates the value of one field, without the rest of an object.

use crate::diagnostics::field_pattern::FieldPattern;
use crate::diagnostics::path::LazyPath;
use crate::diagnostics::violation::ViolationReport;
use crate::server::value::{keywords, uniqueness};
use crate::solver::SchemaNode;
use crate::solver::formula::FormulaArena;
use crate::solver::single_rule::RuleOutcome;
use serde_json::Value;

/// Whether the keywords and the rules at and below `node` accept `value`.
///
/// It uses the server's validation instead of the solver's formulas, which omit values that the
/// server accepts by accident, such as a list for a string with a format.
pub(super) fn is_valid_in_isolation(arena: &FormulaArena, node: SchemaNode, value: &Value) -> bool {
    let mut report = ViolationReport::default();
    keywords::validate_value(
        node.schema,
        value,
        None,
        arena.features,
        &LazyPath::ROOT,
        &mut report,
    );
    report.count() == 0
        && uniqueness::find_duplicates(node.schema, value).count() == 0
        && passes_rules(arena, node, value)
}

fn passes_rules(arena: &FormulaArena, node: SchemaNode, value: &Value) -> bool {
    if !node.has_rules() {
        return true;
    }
    arena.budget.start_query();
    node.iter_rules().all(|rule| arena.run_rule(&rule, value, None) == RuleOutcome::Passed)
        && node.iter_children().all(|(segment, child)| {
            let values = FieldPattern(vec![segment]).select_values(value);
            values.into_iter().all(|value| passes_rules(arena, child, value))
        })
}
