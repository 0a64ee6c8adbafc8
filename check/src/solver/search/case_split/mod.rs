//! Splits a formula into cases until only atomic conditions remain, from which a value can be
//! built.
//!
//! The search builds a candidate early and splits only on clauses that it violates. A failed case
//! returns the decisions that caused the conflict, and the search backjumps to the latest of them.

mod tag_split;
mod wide_clauses;

use super::{AtomicCondition, Solver, SolverError, SolverResult};
use crate::input::stack::{RecursionDepth, ensure_stack};
use crate::solver::formula::{Formula, JsonKind, Predicate, evaluate_threshold};
use crate::solver::schema_node::SchemaNode;
use serde_json::Value;
use std::collections::BTreeMap;
use tag_split::TagDecision;

/// A bit set of decision levels. All levels from `LAST_BIT` up share that bit.
type DecisionSet = u128;

const LAST_BIT: u32 = DecisionSet::BITS - 1;
/// The number of cases with an unknown result after which the search aborts.
const MAX_UNDECIDED_CASES: usize = 16;
/// The number of nested decisions after which the search prefers a larger value to a longer search.
const MAX_SHALLOW_DEPTH: u32 = 8;
/// A conflict with up to this number of decisions is tested again without each of them.
const MAX_MINIMIZED_DECISIONS: u32 = 4;
/// The number of failed decisions at one depth after which the search enumerates a tag's values.
const MIN_FAILURES_FOR_TAG_SPLIT: usize = 2;

pub(super) fn search_cases<'s>(
    solver: &Solver<'s>,
    node: Option<SchemaNode<'s>>,
    kind: JsonKind,
    formula: Formula,
) -> SolverResult<Option<Value>> {
    let mut search = CaseSearch {
        solver,
        node,
        kind,
        assumptions: Vec::new(),
        reasons: BTreeMap::new(),
        tag_decisions: Vec::new(),
        has_split_on_tag: false,
        undecided_count: 0,
    };
    let outcome = search.add_assumption(formula, 0).and_then(|()| search.search_at_depth(0));
    outcome.map_err(|_| {
        if search.undecided_count > 0 || search.should_abort() {
            SolverError::Unknown
        } else {
            SolverError::Unsatisfiable
        }
    })
}

struct CaseSearch<'a, 's> {
    solver: &'a Solver<'s>,
    node: Option<SchemaNode<'s>>,
    kind: JsonKind,
    /// The formulas assumed in the current case, oldest first.
    assumptions: Vec<Formula>,
    reasons: BTreeMap<Formula, DecisionSet>,
    /// The decisions of the current case that give a tag's value.
    tag_decisions: Vec<TagDecision>,
    /// Whether any case was split on a tag. The remaining cases then start with that split.
    has_split_on_tag: bool,
    undecided_count: usize,
}

/// An assumed threshold formula that the other assumptions do not yet satisfy.
struct OpenClause {
    /// The number of formulas in `undecided` that must be true.
    required_count: usize,
    undecided: Vec<Formula>,
    reasons: DecisionSet,
}

impl<'s> CaseSearch<'_, 's> {
    fn should_abort(&self) -> bool {
        // A single undecided case invalidates a proof.
        let limit = if self.solver.is_proof_mode() { 1 } else { MAX_UNDECIDED_CASES };
        self.undecided_count >= limit || self.solver.arena.budget.is_exhausted()
    }

    fn search_at_depth(&mut self, depth: u32) -> Result<Option<Value>, DecisionSet> {
        let mut failure_count = 0;
        loop {
            let clauses = self.propagate_units()?;
            let candidate = self.build_candidate()?;
            if self.should_abort() {
                return Err(DecisionSet::MAX);
            }
            let Some((clause, mut part)) = self.select_decision(&clauses, &candidate) else {
                self.undecided_count += usize::from(candidate.is_none());
                return candidate.ok_or(DecisionSet::MAX);
            };
            // Trying each part of a wide clause takes quadratic time, and repeats one conflict.
            let is_wide_retry = failure_count > 0 && clause.is_wide();
            let tag_count = self.tag_decisions.len();
            // Merge once per depth: immediately if a tag is decided, otherwise after one failure.
            let should_merge = failure_count == usize::from(tag_count == 0);
            if is_wide_retry && let Some(overlapping) = self.find_overlapping_part(&clauses, clause)
            {
                part = overlapping;
            } else if should_merge && self.merge_field_parts(clause)?
                || is_wide_retry && self.refute_parts(clause)?
            {
                continue;
            } else if (failure_count >= MIN_FAILURES_FOR_TAG_SPLIT || self.has_split_on_tag)
                && let Some(decision) = self.find_tag_decision(&clauses, &candidate)
            {
                part = decision.formula;
                self.tag_decisions.push(decision);
                self.has_split_on_tag = true;
            } else if !is_wide_retry
                && depth >= MAX_SHALLOW_DEPTH
                && let Some(Some(value)) = &candidate
            {
                part = self.find_additive_part(clause, value).unwrap_or(part);
            }
            failure_count += 1;
            let (bit, assumption_count) = (1 << depth.min(LAST_BIT), self.assumptions.len());
            let outcome = self.add_assumption(part, bit).and_then(|()| {
                ensure_stack(RecursionDepth::Document(64), || self.search_at_depth(depth + 1))
            });
            self.tag_decisions.truncate(tag_count);
            let reasons = match outcome {
                Err(reasons) if reasons & bit != 0 && !self.should_abort() => reasons,
                result => return result,
            };
            for formula in self.assumptions.drain(assumption_count..) {
                self.reasons.remove(&formula);
            }
            self.add_assumption(
                !part,
                if depth < LAST_BIT { reasons & (bit - 1) } else { reasons },
            )?;
        }
    }

    /// Returns the value of `formula` if the assumptions and `kind` determine it, and the decisions
    /// that it depends on.
    fn evaluate_under_assumptions(&self, formula: Formula) -> Option<(bool, DecisionSet)> {
        let arena = &self.solver.arena;
        arena.budget.consume_steps(1).then_some(())?;
        let predicate = arena.get_predicate(formula);
        let assumed = |is_true| {
            self.reasons.get(&formula.with_polarity(is_true)).map(|reasons| (is_true, *reasons))
        };
        let (is_satisfied, reasons) = match &*predicate {
            Predicate::HasKind(kind) => (*kind == self.kind, 0),
            predicate if !predicate.applies_to(self.kind) => (false, 0),
            _ if let Some(assumed) = assumed(true).or_else(|| assumed(false)) => {
                return Some(assumed);
            }
            Predicate::AtLeast(count, parts) => {
                let mut reasons = [0, 0];
                let parts = parts.iter().map(|part| {
                    let (is_true, dependencies) = self.evaluate_under_assumptions(*part)?;
                    reasons[usize::from(is_true)] |= dependencies;
                    Some(is_true)
                });
                let is_satisfied = evaluate_threshold(*count, parts)?;
                (is_satisfied, reasons[usize::from(is_satisfied)])
            }
            Predicate::Field(_, inner) if self.kind != JsonKind::Object => {
                (arena.evaluate_formula(*inner, None)?, 0)
            }
            Predicate::Field(name, inner) => self.evaluate_tag_condition(name, *inner)?,
            _ => return None,
        };
        Some((is_satisfied != formula.is_negated(), reasons))
    }

    fn add_assumption(
        &mut self,
        formula: Formula,
        reasons: DecisionSet,
    ) -> Result<(), DecisionSet> {
        match self.evaluate_under_assumptions(formula) {
            Some((true, _)) => Ok(()),
            Some((false, dependencies)) => Err(reasons | dependencies),
            None => match self
                .solver
                .arena
                .as_threshold(formula)
                .filter(|(count, parts)| *count == parts.len())
            {
                Some((_, parts)) => {
                    parts.into_iter().try_for_each(|part| self.add_assumption(part, reasons))
                }
                None => {
                    self.assumptions.push(formula);
                    self.reasons.insert(formula, reasons);
                    Ok(())
                }
            },
        }
    }

    /// Runs unit propagation, and returns the clauses that remain open.
    fn propagate_units(&mut self) -> Result<Vec<OpenClause>, DecisionSet> {
        loop {
            let (assumption_count, mut clauses) = (self.assumptions.len(), Vec::new());
            for index in 0..assumption_count {
                let formula = self.assumptions[index];
                let Some(clause) = self.reduce_clause(formula, self.reasons[&formula]) else {
                    continue;
                };
                if clause.undecided.len() < clause.required_count {
                    return Err(clause.reasons);
                } else if clause.undecided.len() == clause.required_count {
                    clause
                        .undecided
                        .iter()
                        .try_for_each(|part| self.add_assumption(*part, clause.reasons))?;
                } else {
                    clauses.push(clause);
                }
            }
            self.add_resolvents(&clauses)?;
            if self.should_abort() {
                return Err(DecisionSet::MAX);
            }
            if self.assumptions.len() == assumption_count {
                return Ok(clauses);
            }
        }
    }

    /// Returns what remains of `formula` under the assumptions, if it is an unsatisfied threshold.
    fn reduce_clause(&self, formula: Formula, reasons: DecisionSet) -> Option<OpenClause> {
        let (required_count, parts) = self.solver.arena.as_threshold(formula)?;
        let mut clause = OpenClause { required_count, undecided: Vec::new(), reasons };
        for part in parts {
            match self.evaluate_under_assumptions(part) {
                Some((true, _)) if clause.required_count == 1 => return None,
                Some((true, _)) => clause.required_count -= 1,
                Some((false, dependencies)) => clause.reasons |= dependencies,
                None => clause.undecided.push(part),
            }
        }
        Some(clause)
    }

    /// Builds a value for the assumed conditions. Returns `Ok(None)` if their satisfiability is
    /// unknown.
    fn build_candidate(&self) -> Result<Option<Option<Value>>, DecisionSet> {
        let solver = self.solver;
        let condition = |formula: &Formula| AtomicCondition {
            formula: *formula,
            predicate: solver.arena.get_predicate(*formula),
            is_positive: !formula.is_negated(),
        };
        let conditions = self
            .assumptions
            .iter()
            .map(condition)
            .filter(|condition| !matches!(*condition.predicate, Predicate::AtLeast(..)));
        let conditions: Vec<_> = conditions.collect();
        let error = match solver.build_value(self.node, self.kind, &conditions) {
            Ok(value) => return Ok(Some(value)),
            Err(error) => error,
        };
        let object = self.node.filter(|_| self.kind == JsonKind::Object);
        let is_impossible = |(name, formula): &(&str, Formula)| {
            solver.solve_formula(object.and_then(|node| node.get_field(name)), *formula)
                == Err(SolverError::Unsatisfiable)
        };
        let field = solver
            .group_by_field(&conditions)
            .into_iter()
            .find(is_impossible)
            .map(|(name, _)| name);
        if field.is_none() && error == SolverError::Unknown {
            return Ok(None);
        }
        let Some(field) = field else {
            return Err(self.collect_reasons(&conditions));
        };
        let mut conflicting = conditions.clone();
        conflicting.retain(|condition| {
            condition.as_field_condition().is_some_and(|(name, _)| name == field)
        });
        // Each decision that the conflict does not need would repeat the search below it.
        let decisions = self.collect_reasons(&conflicting);
        if solver.is_proof_mode() && (2..=MAX_MINIMIZED_DECISIONS).contains(&decisions.count_ones())
        {
            for bit in (0..=LAST_BIT).map(|level| 1 << level).filter(|bit| decisions & bit != 0) {
                let mut remaining = conflicting.clone();
                remaining.retain(|condition| self.reasons[&condition.formula] & bit == 0);
                if solver.group_by_field(&remaining).iter().any(is_impossible) {
                    conflicting = remaining;
                }
            }
        }
        Err(self.collect_reasons(&conflicting))
    }

    fn collect_reasons(&self, conditions: &[AtomicCondition]) -> DecisionSet {
        conditions
            .iter()
            .fold(0, |decisions, condition| decisions | self.reasons[&condition.formula])
    }

    /// Selects the smallest of `clauses` that `candidate` violates, and one of its parts.
    fn select_decision<'c>(
        &self,
        clauses: &'c [OpenClause],
        candidate: &Option<Option<Value>>,
    ) -> Option<(&'c OpenClause, Formula)> {
        let evaluate_part = |part: &Formula| {
            self.solver.arena.evaluate_formula(*part, candidate.as_ref()?.as_ref())
        };
        // An example may leave an opaque predicate undecided, because its rules run afterwards. A
        // proof may not.
        let must_decide = self.solver.is_proof_mode() || candidate.is_none();
        let unsatisfied = clauses.iter().filter_map(|clause| {
            match evaluate_threshold(
                clause.required_count,
                clause.undecided.iter().map(evaluate_part),
            ) {
                Some(false) => Some((0, clause)),
                None if must_decide => Some((1, clause)),
                _ => None,
            }
        });
        let (_, clause) = unsatisfied
            .min_by_key(|(rank, clause)| (*rank, clause.undecided.len() - clause.required_count))?;
        Some((clause, *clause.undecided.iter().find(|part| evaluate_part(part) != Some(true))?))
    }
}
