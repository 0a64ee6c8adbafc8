//! Splits a tagged union into one case per value of its tag.
//!
//! Two conditions on one field are independent atoms, so without this split the search finds each
//! conflict between two variants separately.

use super::{CaseSearch, DecisionSet, OpenClause};
use crate::solver::formula::Formula;
use serde_json::Value;
use std::collections::BTreeMap;

/// The number of undecided parts that must constrain a field for it to count as a tag.
const MIN_TAG_CONDITIONS: usize = 8;

/// The decision that the field `name` equals the string `value`.
pub(super) struct TagDecision {
    name: String,
    value: Value,
    pub formula: Formula,
}

impl CaseSearch<'_, '_> {
    /// Returns the decision that a tag keeps its value in `candidate`. The tag is the field with an
    /// `enum` that the most parts of `clauses` constrain.
    pub(super) fn find_tag_decision(
        &self,
        clauses: &[OpenClause],
        candidate: &Option<Option<Value>>,
    ) -> Option<TagDecision> {
        let (arena, node) = (&self.solver.arena, self.node?);
        let fields = candidate.as_ref()?.as_ref()?.as_object()?;
        let mut condition_counts: BTreeMap<_, _> = fields
            .iter()
            .filter(|(name, value)| {
                let field = node.get_field(name);
                value.is_string() && field.is_some_and(|field| !field.schema.enum_.is_empty())
            })
            .map(|(name, _)| (name.as_str(), 0))
            .collect();
        if condition_counts.is_empty() {
            return None;
        }
        for part in clauses.iter().flat_map(|clause| &clause.undecided) {
            // An implication has the negation of a tag test as a part.
            let [implied, negated] =
                [*part, !*part].map(|part| self.collect_field_conditions(part));
            for (name, count) in &mut condition_counts {
                *count += usize::from(implied.contains_key(*name) || negated.contains_key(*name));
            }
        }
        let (name, count) = condition_counts.into_iter().max_by_key(|(_, count)| *count)?;
        let formula = arena.build_field(name, arena.build_equals(&fields[name]));
        (count >= MIN_TAG_CONDITIONS && self.evaluate_under_assumptions(formula).is_none())
            .then(|| TagDecision { name: name.into(), value: fields[name].clone(), formula })
    }

    /// Evaluates `condition` on the field `name`, if an assumed decision gives its value. Also
    /// returns the decision's level.
    pub(super) fn evaluate_tag_condition(
        &self,
        name: &str,
        condition: Formula,
    ) -> Option<(bool, DecisionSet)> {
        let decision = self.tag_decisions.iter().find(|decision| decision.name == name)?;
        let reasons = *self.reasons.get(&decision.formula)?;
        Some((self.solver.arena.evaluate_formula(condition, Some(&decision.value))?, reasons))
    }
}
