//! Inferences and decisions for a union with hundreds of variants, for which plain case splits take
//! quadratic time.

use super::{CaseSearch, DecisionSet, OpenClause};
use crate::solver::SolverError;
use crate::solver::formula::{Formula, JsonKind, Predicate};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// The maximum number of parts that may be false in a narrow clause. Any other clause is wide.
const MAX_NARROW_SLACK: usize = 16;

/// For each field, the conjunction of the conditions on it, and the decisions behind them.
type FieldConditions = BTreeMap<String, (Formula, DecisionSet)>;

impl OpenClause {
    pub fn is_wide(&self) -> bool {
        self.undecided.len() - self.required_count > MAX_NARROW_SLACK
    }
}

impl CaseSearch<'_, '_> {
    /// Adds as an assumption the sum of each pair of cardinality constraints in `clauses` whose
    /// parts are mostly complementary, as they are for two versions of a `oneOf`.
    pub(super) fn add_resolvents(&mut self, clauses: &[OpenClause]) -> Result<(), DecisionSet> {
        let arena = &self.solver.arena;
        let counting: Vec<_> = clauses.iter().filter(|clause| clause.required_count > 1).collect();
        for (index, left) in counting.iter().enumerate() {
            for right in &counting[..index] {
                let size = left.undecided.len() + right.undecided.len();
                arena.budget.consume_steps(size / 8).ok_or(DecisionSet::MAX)?;
                let mut parts = [&left.undecided[..], &right.undecided].concat();
                let pair_count = remove_complementary_pairs(&mut parts);
                let required_count = left.required_count + right.required_count;
                if parts.len() < size / 2 && required_count > pair_count {
                    let sum = arena.build_threshold(required_count - pair_count, parts);
                    self.add_assumption(sum, left.reasons | right.reasons)?;
                }
            }
        }
        Ok(())
    }

    /// Assumes the negation of each part of `clause` that contradicts the conditions on one field,
    /// such as a variant with another tag. Returns whether there was one.
    pub(super) fn refute_parts(&mut self, clause: &OpenClause) -> Result<bool, DecisionSet> {
        let Some(node) = self.node.filter(|_| self.kind == JsonKind::Object) else {
            return Ok(false);
        };
        let (arena, mut assumed) = (&self.solver.arena, FieldConditions::new());
        for formula in &self.assumptions {
            self.add_field_conditions(*formula, self.reasons[formula], &mut assumed);
        }
        let find_conflict = |part: &Formula| {
            let implied = self.collect_field_conditions(*part);
            let conflicts = implied.into_iter().filter_map(|(name, (formula, reasons))| {
                let (assumed_formula, assumed_reasons) = assumed.get(&name)?;
                let both = arena.build_conjunction([formula, *assumed_formula]);
                let result = self.solver.solve_formula(node.get_field(&name), both);
                (result == Err(SolverError::Unsatisfiable)).then_some(reasons | assumed_reasons)
            });
            Some((*part, conflicts.min()?))
        };
        let conflicts: Vec<_> = clause.undecided.iter().filter_map(find_conflict).collect();
        conflicts.iter().try_for_each(|(part, reasons)| self.add_assumption(!*part, *reasons))?;
        Ok(!conflicts.is_empty())
    }

    /// If each part of `clause` constrains only one common field, assumes the clause as a condition
    /// on that field, so that one query refutes all parts. Returns whether the assumption is new.
    pub(super) fn merge_field_parts(&mut self, clause: &OpenClause) -> Result<bool, DecisionSet> {
        if !self.solver.is_proof_mode() || self.kind != JsonKind::Object {
            return Ok(false);
        }
        let (mut common_name, mut conditions, mut reasons) = (None, Vec::new(), clause.reasons);
        for part in &clause.undecided {
            let mut implied = self.collect_field_conditions(*part);
            match implied.pop_first() {
                Some((name, (condition, dependencies)))
                    if implied.is_empty() && *common_name.get_or_insert(name.clone()) == name =>
                {
                    conditions.push(condition);
                    reasons |= dependencies;
                }
                _ => return Ok(false),
            }
        }
        let Some(name) = common_name else { return Ok(false) };
        let (arena, assumption_count) = (&self.solver.arena, self.assumptions.len());
        let merged = arena.build_threshold(clause.required_count, conditions);
        self.add_assumption(arena.build_field(&name, merged), reasons)?;
        Ok(self.assumptions.len() > assumption_count)
    }

    /// Returns a part of a narrow clause in `clauses` that is a threshold over most parts of
    /// `wide_clause`. Deciding that part first determines those parts together.
    pub(super) fn find_overlapping_part(
        &self,
        clauses: &[OpenClause],
        wide_clause: &OpenClause,
    ) -> Option<Formula> {
        let wide_parts: BTreeSet<_> =
            wide_clause.undecided.iter().flat_map(|part| [*part, !*part]).collect();
        let overlaps = |part: &Formula| {
            self.solver.arena.as_threshold(*part).is_some_and(|(_, operands)| {
                let shared = operands.iter().filter(|operand| wide_parts.contains(operand));
                shared.count() > wide_clause.undecided.len() / 2
            })
        };
        let narrow = clauses.iter().filter(|clause| clause.undecided.len() <= MAX_NARROW_SLACK);
        narrow.flat_map(|clause| &clause.undecided).copied().find(overlaps)
    }

    /// Returns a part of `clause` that only constrains fields which `candidate` lacks. Another part
    /// may change a tag, and so violate the next variant's clause.
    pub(super) fn find_additive_part(
        &self,
        clause: &OpenClause,
        candidate: &Value,
    ) -> Option<Formula> {
        clause.undecided.iter().copied().find(|part| {
            let implied = self.collect_field_conditions(*part);
            !implied.is_empty() && implied.keys().all(|name| candidate.get(name).is_none())
        })
    }

    /// Returns the conditions on single fields that `formula` implies under the assumptions.
    pub(super) fn collect_field_conditions(&self, formula: Formula) -> FieldConditions {
        let mut conditions = FieldConditions::new();
        self.add_field_conditions(formula, 0, &mut conditions);
        conditions
    }

    /// Adds the conditions on single fields that `formula` implies under the assumptions.
    fn add_field_conditions(
        &self,
        formula: Formula,
        reasons: DecisionSet,
        conditions: &mut FieldConditions,
    ) {
        let arena = &self.solver.arena;
        if let Predicate::Field(name, inner) = &*arena.get_predicate(formula) {
            let (known, known_reasons) =
                conditions.entry(name.clone()).or_insert((Formula::TRUE, 0));
            *known = arena.build_conjunction([*known, inner.with_polarity(!formula.is_negated())]);
            *known_reasons |= reasons;
        } else if let Some(clause) = self.reduce_clause(formula, reasons)
            && clause.undecided.len() == clause.required_count
        {
            for part in clause.undecided {
                self.add_field_conditions(part, clause.reasons, conditions);
            }
        }
    }
}

/// Removes each pair of a formula and its negation from `parts`, and returns the number of pairs.
/// Exactly one formula of a pair is true.
fn remove_complementary_pairs(parts: &mut Vec<Formula>) -> usize {
    let mut sorted = std::mem::take(parts);
    // A formula sorts directly before its negation.
    sorted.sort_unstable();
    for part in &sorted {
        if parts.pop_if(|last| *last == !*part).is_none() {
            parts.push(*part);
        }
    }
    (sorted.len() - parts.len()) / 2
}
