//! A local search for a value that also passes the rules that formulas cannot express, such as
//! `self.min <= self.max`.

use super::{Solver, SolverError, SolverResult, case_split};
use crate::solver::formula::{Formula, JsonKind, Predicate};
use crate::solver::schema_node::SchemaNode;
use crate::solver::term::Term;
use serde_json::Value;

impl<'s> Solver<'s> {
    /// Returns `value` if it satisfies `formula`, and otherwise a mutation of it that does.
    pub(super) fn repair_value(
        &self,
        node: SchemaNode<'s>,
        kind: JsonKind,
        formula: Formula,
        mut value: Value,
    ) -> SolverResult<Value> {
        let (arena, mut mutated) = (&self.arena, formula);
        let conjuncts = arena.collect_conjuncts(formula);
        let find_violated = |value: &Value| -> Vec<Formula> {
            conjuncts
                .iter()
                .copied()
                .filter(|conjunct| !arena.may_satisfy(*conjunct, Some(value)))
                .collect()
        };
        let mut violated = find_violated(&value);
        while !violated.is_empty() {
            if arena.budget.is_exhausted() {
                return Err(SolverError::Unknown);
            }
            let improve = |mutation| {
                let mutated = arena.build_conjunction([mutated, mutation]);
                let value = case_split::search_cases(self, Some(node), kind, mutated)
                    .ok()?
                    .filter(|other| *other != value)?;
                Some((find_violated(&value), mutated, value))
                    .filter(|(still_violated, ..)| still_violated.len() < violated.len())
            };
            let improved = self
                .generate_mutations(node, &self.collect_rule_terms(&violated), &value)
                .find_map(improve);
            let Some(improved) = improved else {
                return self.repair_all_rules(node, kind, formula, &value);
            };
            (violated, mutated, value) = improved;
        }
        Ok(value)
    }

    /// Returns a mutation of `value` that satisfies `formula`. It tries the mutations of all rules
    /// together, because repairing one rule at a time can reach a local minimum.
    fn repair_all_rules(
        &self,
        node: SchemaNode<'s>,
        kind: JsonKind,
        formula: Formula,
        value: &Value,
    ) -> SolverResult<Value> {
        let arena = &self.arena;
        let rules = if arena.budget.is_exhausted() {
            Vec::new()
        } else {
            self.collect_rule_terms(&[formula])
        };
        if rules.len() < 2 {
            return Err(SolverError::Unknown);
        }
        let apply = |mutation| {
            case_split::search_cases(
                self,
                Some(node),
                kind,
                arena.build_conjunction([formula, mutation]),
            )
            .ok()?
        };
        let mut values = self.generate_mutations(node, &rules, value).filter_map(apply);
        values.find(|value| arena.may_satisfy(formula, Some(value))).ok_or(SolverError::Unknown)
    }

    /// Returns the terms of the rules that `formulas` run on their own value.
    fn collect_rule_terms(&self, formulas: &[Formula]) -> Vec<Term> {
        let rules = |formula: &Formula| match &*self.arena.get_predicate(*formula) {
            Predicate::RuleResult(rule, _) => vec![rule.build_term()],
            Predicate::AtLeast(_, parts) => self.collect_rule_terms(parts),
            _ => Vec::new(),
        };
        formulas.iter().flat_map(rules).collect()
    }
}
