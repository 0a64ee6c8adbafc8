//! The lint for a rule that fails to evaluate on an otherwise valid object, for example because it
//! lacks a `has()` guard.
//!
//! A rule that fails only to parse a string, as in `duration(self)`, rejects that string on
//! purpose. The solver counts it as false, so it is not reported.

use crate::diagnostics::field_pattern::PatternSegment;
use crate::diagnostics::path::LazyPath;
use crate::diagnostics::violation::{ViolationKind, ViolationReport};
use crate::release::Release;
use crate::server::checker::Checker;
use crate::solver::formula::{Formula, FormulaArena, Predicate, RequestMode};
use crate::solver::single_rule::{RuleOutcome, SingleRule};
use crate::solver::{
    ObjectExcerpt, SchemaNode, ServedVersion, Solver, SolverCrd, SolverError, StepBudget,
    run_with_solver_stack,
};
use serde_json::Value;
use std::collections::HashMap;
use structural_schema_types::{Schema, Step};

/// The solver's step budget per query. It is small because lints run in every test, and most errors
/// occur on the first candidate objects.
const STEPS_PER_QUERY: u64 = 10_000;
/// The step budget for an update, which needs a pair of values. Few rules require that search.
const STEPS_PER_UPDATE_QUERY: u64 = 20_000;

/// Adds the lint's findings to `report`, and returns `checker`.
pub(crate) fn lint_rule_evaluation(checker: Checker, report: &mut ViolationReport) -> Checker {
    if !checker.definition.schemas.iter().flatten().any(|schema| schema.rules.can_run()) {
        return checker;
    }
    let (release, crd) = (checker.release(), SolverCrd::new(checker));
    run_with_solver_stack(|| lint_versions(&crd, release, report));
    crd.into_checker()
}

fn lint_versions(crd: &SolverCrd, release: Release, report: &mut ViolationReport) {
    let solver = |mode, steps| Solver::new(mode, release, StepBudget::with_query_limit(steps));
    let [error_solver, prover] = [RequestMode::CreateWithErrors, RequestMode::Update]
        .map(|mode| solver(mode, STEPS_PER_QUERY));
    let valid_solver = solver(RequestMode::Create, STEPS_PER_UPDATE_QUERY);
    let (mut visited_roots, mut error_free_schemas) = (Vec::new(), HashMap::new());
    for version in crd.iter_served_versions() {
        let Some(schema) = crd
            .get_definition()
            .get_schema(version.index)
            .filter(|_| !visited_roots.contains(&version.root))
        else {
            continue;
        };
        visited_roots.push(version.root);
        let mut linter = EvaluationLinter {
            version,
            error_solver: &error_solver,
            valid_solver: &valid_solver,
            prover: &prover,
            error_free_schemas: &mut error_free_schemas,
        };
        linter.lint_node(
            version.root,
            &mut Vec::new(),
            &LazyPath::from_location(&schema.location),
            report,
        );
    }
}

struct EvaluationLinter<'a, 's> {
    version: ServedVersion<'s>,
    /// Generates objects on which rules may fail to evaluate.
    error_solver: &'a Solver<'s>,
    valid_solver: &'a Solver<'s>,
    /// Proves most updates free of errors without a search.
    prover: &'a Solver<'s>,
    /// For each rule text, the schemas on which no error was found. Generated CRDs repeat both.
    error_free_schemas: &'a mut HashMap<&'s str, Vec<&'s Schema>>,
}

/// The steps from the root to a node, each with its parent node.
type AncestorPath<'s> = Vec<(SchemaNode<'s>, PatternSegment)>;

impl<'s> EvaluationLinter<'_, 's> {
    fn lint_node(
        &mut self,
        node: SchemaNode<'s>,
        ancestors: &mut AncestorPath<'s>,
        path: &LazyPath,
        report: &mut ViolationReport,
    ) {
        for (index, rule) in node.iter_rules().enumerate() {
            if let Some(message) = self.find_error_message(node, ancestors, rule) {
                report.add_invalid(
                    path.join_field("x-kubernetes-validations").join_index(index),
                    message,
                );
            }
        }
        for (segment, child) in node.iter_children().filter(|(_, child)| child.has_rules()) {
            ancestors.push((node, segment.clone()));
            let step = match &segment {
                PatternSegment::Field(name) => Step::Property(name),
                PatternSegment::Items => Step::Items,
                PatternSegment::Values => Step::Values,
            };
            self.lint_node(child, ancestors, &path.join(step), report);
            ancestors.pop();
        }
    }

    fn find_object(
        &self,
        solver: &Solver<'s>,
        ancestors: &AncestorPath<'s>,
        inner: Formula,
    ) -> Option<Value> {
        let goal = ancestors.iter().rev().fold(inner, |inner, (parent, segment)| {
            solver.arena.build_child(*parent, segment, inner)
        });
        Some(self.version.strip_defaults(self.version.find_object(solver, goal).ok()?))
    }

    /// Returns the lint message for `rule`, if any. It searches the values of `node` first, which
    /// is much cheaper than generating whole objects.
    fn find_error_message(
        &mut self,
        node: SchemaNode<'s>,
        ancestors: &AncestorPath<'s>,
        rule: SingleRule<'s>,
    ) -> Option<String> {
        if self.error_free_schemas.entry(&rule.source.rule).or_default().contains(&node.schema)
            && !node.is_resource()
        {
            return None;
        }
        let (error_goal, updates) =
            (self.build_create_error_goal(node, rule), self.find_failing_updates(node, rule));
        if error_goal.is_none() && updates.is_empty() {
            self.error_free_schemas.entry(&rule.source.rule).or_default().push(node.schema);
        }
        error_goal
            .and_then(|error_goal| self.describe_create_error(ancestors, rule, error_goal))
            .or_else(|| self.describe_update_error(ancestors, rule, updates))
    }

    /// Returns the formula for "`rule` fails to evaluate on a create", if a value of `node`
    /// satisfies it.
    fn build_create_error_goal(
        &self,
        node: SchemaNode<'s>,
        rule: SingleRule<'s>,
    ) -> Option<Formula> {
        let arena = &self.error_solver.arena;
        let possible_error =
            rule.runs_on_create().then(|| build_possible_error(arena, rule, Formula::FALSE))?;
        let error_goal = arena.build_conjunction([
            possible_error,
            arena.intern_predicate(Predicate::RuleResult(rule, RuleOutcome::Error)),
        ]);
        (error_goal != Formula::FALSE && self.error_solver.run_query(node, error_goal).is_ok())
            .then_some(error_goal)
    }

    fn find_failing_updates(&self, node: SchemaNode<'s>, rule: SingleRule<'s>) -> Vec<[Value; 2]> {
        let arena = &self.prover.arena;
        let possible_error = || {
            arena.build_conjunction([
                arena.build_has_old_value(),
                build_possible_error(arena, rule, arena.build_has_old_value()),
            ])
        };
        if !rule.is_transition()
            || self.prover.run_query(node.strip_rules(), possible_error())
                == Err(SolverError::Unsatisfiable)
        {
            return Vec::new();
        }
        self.valid_solver.find_updates(
            node,
            self.version.build_node_constraint(&self.valid_solver.arena, node),
            rule,
            RuleOutcome::Error,
        )
    }

    fn describe_create_error(
        &self,
        ancestors: &AncestorPath<'s>,
        rule: SingleRule<'s>,
        error_goal: Formula,
    ) -> Option<String> {
        let object = self.find_object(self.error_solver, ancestors, error_goal)?;
        let error = self.get_evaluation_error(rule, &object, None)?;
        Some(format!(
            "cannot be evaluated on an object that is otherwise valid, so the server rejects it: \
             {error}\n{}",
            ObjectExcerpt(&object)
        ))
    }

    fn describe_update_error(
        &self,
        ancestors: &AncestorPath<'s>,
        rule: SingleRule<'s>,
        updates: Vec<[Value; 2]>,
    ) -> Option<String> {
        updates.into_iter().find_map(|values| {
            let [previous, object] = values.map(|value| {
                self.find_object(
                    self.valid_solver,
                    ancestors,
                    self.valid_solver.arena.build_equals(&value),
                )
            });
            let (previous, object) = (previous?, object?);
            let error = self.get_evaluation_error(
                rule,
                &object,
                Some(&self.version.admit_object(&previous, None).ok()?),
            )?;
            let update =
                format!("from:\n{}\nto:\n{}", ObjectExcerpt(&previous), ObjectExcerpt(&object));
            Some(format!(
                "cannot be evaluated on an update that is otherwise valid, so the server rejects \
                 it: {error}\n{update}"
            ))
        })
    }

    /// Returns the evaluation error of `rule`, if the server rejects `object` only for evaluation
    /// errors.
    fn get_evaluation_error(
        &self,
        rule: SingleRule<'s>,
        object: &Value,
        previous: Option<&Value>,
    ) -> Option<String> {
        let violations = self.version.admit_object(object, previous).err()?;
        let error = violations.iter().find_map(|violation| match &violation.kind {
            ViolationKind::RuleEvaluation { rule: source, cause_start }
                if source == rule.source.rule.trim() =>
            {
                Some(&violation.message[*cause_start..])
            }
            _ => None,
        })?;
        violations
            .iter()
            .all(|violation| matches!(violation.kind, ViolationKind::RuleEvaluation { .. }))
            .then(|| error.into())
    }
}

/// Builds a formula that every value on which `rule` is neither true nor false satisfies.
/// `has_old_value` is the condition that `oldSelf` exists.
fn build_possible_error(arena: &FormulaArena, rule: SingleRule, has_old_value: Formula) -> Formula {
    arena.budget.start_query();
    let truth = arena.translate_condition(&rule.build_term(), has_old_value);
    arena.build_conjunction([arena.build_is_set(), !truth.when_true, !truth.when_false])
}
