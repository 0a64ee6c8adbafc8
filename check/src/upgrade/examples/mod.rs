//! Searches for an object that confirms a candidate change, and verifies it against both CRDs.

mod defaults;
mod junctors;
mod long_list;
mod updates;

use crate::diagnostics::field_pattern::{FieldPattern, PatternSegment};
use crate::diagnostics::json_path;
use crate::diagnostics::violation::{Reason, ViolationKind, Violations};
use crate::server::value::prune::prune_unknown_fields;
use crate::solver::formula::{ConstraintSource, Formula, Predicate};
use crate::solver::single_rule::{RuleOutcome, SingleRule};
use crate::solver::{ServedVersion, Solver, SolverError, SolverResult, apply_schema_defaults};
use crate::upgrade::candidate::{CandidateChange, CandidateKind, ChildChange};
use crate::upgrade::change::{Change, ChangeKind};
use crate::upgrade::messages;
use crate::upgrade::position::SchemaPosition;
use serde_json::Value;
use std::cell::RefCell;
use updates::CreatingCrd;

/// The maximum number of attempts to generate an example that avoids the other changes.
const MAX_ATTEMPTS: usize = 12;

pub(super) struct CounterexampleSearch<'a, 's> {
    pub old: ServedVersion<'s>,
    pub new: ServedVersion<'s>,
    pub prover: &'a Solver<'s>,
    pub example_solver: &'a Solver<'s>,
    pub candidates: &'a [CandidateChange<'s>],
    pub newly_nullable: &'a [FieldPattern],
    /// Whether `new` reads the objects that `old` stored, instead of receiving the same requests.
    pub reads_stored_objects: bool,
    /// The latest example of a changed default, which usually demonstrates the next one too.
    pub shared_example: RefCell<Option<AdmittedExample>>,
}

/// An object that both CRDs accept, with what each of them stores.
pub(super) struct AdmittedExample {
    pub example: Value,
    pub stored: [Value; 2],
}

/// An object that was verified against both CRDs, and the kind of change that it demonstrates.
pub(super) struct Counterexample {
    pub kind: ChangeKind,
    pub example: Value,
    pub previous: Option<Value>,
}

impl Counterexample {
    pub fn into_change(self, candidate: &CandidateChange) -> Change {
        let mut change = messages::create_change(self.kind, candidate);
        (change.example, change.previous) = (Some(self.example), self.previous);
        change
    }
}

impl<'s> CounterexampleSearch<'_, 's> {
    /// Returns the changes for `candidate`. There are none if its ancestors' constraints exclude
    /// every affected object.
    pub fn classify_candidate(&self, candidate: &CandidateChange<'s>) -> Vec<Change> {
        let goal = |solver: &Solver<'s>| {
            solver.arena.budget.start_query();
            candidate.build_goal(&solver.arena)
        };
        match candidate.kind {
            CandidateKind::Constraint(
                source @ (ConstraintSource::Branch(_)
                | ConstraintSource::Keyword("anyOf" | "oneOf")),
            ) => self.classify_junctor(candidate, source),
            CandidateKind::Constraint(ConstraintSource::Rule(rule)) => {
                Vec::from_iter(self.classify_rule(candidate, rule, goal(self.prover)))
            }
            _ => {
                let search = || self.find_counterexample(candidate, goal(self.example_solver));
                let result = match &candidate.kind {
                    CandidateKind::Child(segment, ChildChange::DefaultChanged) => {
                        self.find_default_counterexample(candidate, segment, search)
                    }
                    CandidateKind::Child(segment, ChildChange::Pruned) => {
                        self.find_non_default_value(candidate, segment).map_or_else(search, Ok)
                    }
                    _ => self.find_long_list_counterexample(candidate).unwrap_or_else(search),
                };
                Vec::from_iter(self.conclude_search(candidate, result, || goal(self.prover)))
            }
        }
    }

    /// Converts a search result to a change. Without a counterexample, `candidate` is safe only if
    /// no whole object satisfies `goal`.
    fn conclude_search(
        &self,
        candidate: &CandidateChange<'s>,
        counterexample: SolverResult<Counterexample>,
        goal: impl FnOnce() -> Formula,
    ) -> Option<Change> {
        match counterexample {
            Ok(counterexample) => Some(counterexample.into_change(candidate)),
            Err(_) if self.is_unsatisfiable(candidate, goal()) => None,
            Err(_) => Some(messages::create_change(ChangeKind::Unproven, candidate)),
        }
    }

    fn is_unsatisfiable(&self, candidate: &CandidateChange<'s>, goal: Formula) -> bool {
        self.old.find_object(self.prover, candidate.position.lift_to_root(&self.prover.arena, goal))
            == Err(SolverError::Unsatisfiable)
    }

    fn classify_rule(
        &self,
        candidate: &CandidateChange<'s>,
        rule: SingleRule<'s>,
        proof_goal: Formula,
    ) -> Option<Change> {
        // A search over a rule's values is much more expensive than a proof.
        if self.is_unsatisfiable(candidate, proof_goal) {
            return None;
        }
        let arena = &self.example_solver.arena;
        arena.budget.start_query();
        // Prefer an object on which the rule is false to one on which it fails to evaluate.
        let is_false = arena.build_conjunction([
            arena.translate_condition(&rule.build_term(), Formula::FALSE).when_false,
            arena.intern_predicate(Predicate::RuleResult(rule, RuleOutcome::Failed)),
        ]);
        let goals =
            [candidate.build_stored_condition(arena, is_false), candidate.build_goal(arena)];
        let on_create = goals
            .into_iter()
            .filter(|_| rule.runs_on_create())
            .find_map(|goal| self.find_counterexample(candidate, goal).ok());
        let on_update = || self.find_update_counterexample(candidate, rule);
        let Some(counterexample) = on_create.or_else(|| rule.is_transition().then(on_update)?)
        else {
            return Some(messages::create_change(ChangeKind::Unproven, candidate));
        };
        let change = counterexample.into_change(candidate);
        // The server reports the violation at the rule's `fieldPath`.
        let field_path = rule
            .source
            .field_path
            .as_ref()
            .and_then(|path| json_path::resolve_path(path, rule.schema, true).ok());
        let suffix = field_path.map_or_default(|(field_path, _)| (&field_path).into());
        Some(change.with_path(candidate.to_field_pattern().concat(&suffix)))
    }

    /// Finds an object that confirms `candidate`, with a value at its position that satisfies
    /// `goal`.
    fn find_counterexample(
        &self,
        candidate: &CandidateChange<'s>,
        goal: Formula,
    ) -> SolverResult<Counterexample> {
        let goal = candidate.position.lift_to_root(&self.example_solver.arena, goal);
        self.retry_avoiding_other_changes(candidate, CreatingCrd::Either, |avoidance| {
            let stored = self.old.find_object(
                self.example_solver,
                self.example_solver.arena.build_conjunction([goal, avoidance]),
            )?;
            let counterexample =
                self.list_equivalent_requests(candidate, &stored).into_iter().find_map(|example| {
                    Some(Counterexample {
                        kind: self.verify_example(candidate, &example, &stored)?,
                        example,
                        previous: None,
                    })
                });
            Ok((counterexample, vec![stored]))
        })
    }

    /// Repeats `attempt`, each time with a formula that also avoids the other new constraints that
    /// its objects violated.
    ///
    /// Those can mask `candidate`: the server runs no rule on an object with a missing field, and
    /// does not store a rejected object.
    fn retry_avoiding_other_changes(
        &self,
        candidate: &CandidateChange<'s>,
        creator: CreatingCrd,
        attempt: impl Fn(Formula) -> SolverResult<(Option<Counterexample>, Vec<Value>)>,
    ) -> SolverResult<Counterexample> {
        let (arena, mut avoidance) = (&self.example_solver.arena, Formula::TRUE);
        for _ in 0..MAX_ATTEMPTS {
            let objects = match attempt(avoidance)? {
                (Some(counterexample), _) => return Ok(counterexample),
                (None, objects) => objects,
            };
            let avoidances = self
                .iter_other_violations(candidate, creator)
                .map(|(position, violated)| !position.lift_to_root(arena, violated));
            let violated = avoidances.filter(|formula| {
                objects.iter().any(|object| !arena.may_satisfy(*formula, Some(object)))
            });
            let stricter = arena.build_conjunction(violated.chain([avoidance]));
            if std::mem::replace(&mut avoidance, stricter) == stricter {
                break;
            }
        }
        Err(SolverError::Unknown)
    }

    /// Returns the position of each constraint candidate other than `candidate`, and the formula
    /// for violating it.
    fn iter_other_violations(
        &self,
        candidate: &CandidateChange<'s>,
        creator: CreatingCrd,
    ) -> impl Iterator<Item = (&SchemaPosition<'s>, Formula)> {
        let arena = &self.example_solver.arena;
        arena.budget.start_query();
        let other_candidates =
            self.candidates.iter().filter(move |other| !std::ptr::eq(*other, candidate));
        other_candidates.take_while(|_| !arena.budget.is_exhausted()).filter_map(move |other| {
            let CandidateKind::Constraint(source) = other.kind else { return None };
            if let (CreatingCrd::Old, ConstraintSource::Rule(rule)) = (creator, source)
                && rule.is_transition()
            {
                return None;
            }
            let constraint =
                arena.find_constraint(other.position.nodes.new, source)?.build_full_formula(arena);
            Some((&*other.position, other.build_stored_condition(arena, !constraint)))
        })
    }

    fn iter_newly_nullable_fields(
        &self,
        candidate: &CandidateChange<'s>,
    ) -> impl Iterator<Item = &FieldPattern> {
        let candidate_path = candidate.position.to_path();
        self.newly_nullable
            .iter()
            .filter(move |path| path.0.starts_with(&candidate_path.0))
            .take(MAX_ATTEMPTS)
    }

    /// Returns requests for which the old CRD stores `stored`, simplest first.
    fn list_equivalent_requests(
        &self,
        candidate: &CandidateChange<'s>,
        stored: &Value,
    ) -> Vec<Value> {
        let stripped =
            (!self.reads_stored_objects).then(|| self.old.strip_defaults(stored.clone()));
        let mut requests = Vec::from_iter(stripped.into_iter().chain([stored.clone()]));
        let field = candidate.to_field_pattern();
        match &candidate.kind {
            CandidateKind::Child(_, ChildChange::Pruned | ChildChange::NullNotStored) => {}
            CandidateKind::Child(
                PatternSegment::Field(_),
                ChildChange::DefaultChanged | ChildChange::InvalidDefault,
            ) => {
                requests.iter_mut().for_each(|object| field.remove_field(object));
            }
            CandidateKind::Child(..) => {
                requests.iter_mut().for_each(|object| field.set_null(object))
            }
            CandidateKind::Constraint(_) => {
                requests.extend(self.iter_newly_nullable_fields(candidate).map(|path| {
                    let mut object = stored.clone();
                    path.set_null(&mut object);
                    object
                }));
            }
        }
        requests.dedup();
        requests
    }

    /// Returns the kind of change, if the two CRDs treat `example` differently because of
    /// `candidate`.
    fn verify_example(
        &self,
        candidate: &CandidateChange<'s>,
        example: &Value,
        stored: &Value,
    ) -> Option<ChangeKind> {
        let before = self
            .old
            .admit_object(example, None)
            .ok()
            .filter(|_| self.old.find_pruned_fields(example).is_empty())?;
        let (field, request) =
            (candidate.to_field_pattern(), self.new.set_type_fields(example.clone()));
        let has_field_violation = |violations: &Violations| {
            violations.iter().any(|violation| field.is_prefix_of(&violation.path))
        };
        let (kind, is_confirmed) = match (&candidate.kind, self.new.admit_object(&request, None)) {
            (CandidateKind::Constraint(source), Err(violations)) => (
                ChangeKind::Refused,
                self.violates_constraint(candidate, *source, request, &violations),
            ),
            (CandidateKind::Child(_, ChildChange::Pruned), _) => (
                ChangeKind::Pruned,
                self.new.find_pruned_fields(&request).iter().any(|path| field.is_prefix_of(path)),
            ),
            (CandidateKind::Child(_, ChildChange::NullNotStored), Ok(after))
                if field.select_values(&after).len() < field.select_values(&before).len() =>
            {
                (ChangeKind::Pruned, true)
            }
            (
                CandidateKind::Child(
                    segment,
                    ChildChange::DefaultChanged | ChildChange::NullNotStored,
                ),
                Ok(after),
            ) => {
                (ChangeKind::Default, candidate.confirms_default_change(segment, [&before, &after]))
            }
            (CandidateKind::Child(_, child_change), Err(violations)) => {
                // A changed default is the cause only if the object is valid with the old default
                // set explicitly.
                let is_cause = || {
                    self.new.admit_object(&self.new.set_type_fields(stored.clone()), None).is_ok()
                };
                (
                    ChangeKind::Refused,
                    *child_change != ChildChange::DefaultChanged
                        && has_field_violation(&violations)
                        || is_cause()
                        || self.is_missing_without_default(candidate, &violations),
                )
            }
            (_, Ok(_)) => return None,
        };
        is_confirmed.then_some(kind)
    }

    /// Whether the field lost its default, and `violations` reports it as missing.
    fn is_missing_without_default(
        &self,
        candidate: &CandidateChange<'s>,
        violations: &Violations,
    ) -> bool {
        let (field, new) = (candidate.to_field_pattern(), candidate.position.nodes.new);
        let CandidateKind::Child(PatternSegment::Field(name), ChildChange::DefaultChanged) =
            &candidate.kind
        else {
            return false;
        };
        !new.has_field_default(name)
            && new.schema.required.contains(name)
            && violations.iter().any(|violation| field.is_prefix_of(&violation.path))
    }

    /// Whether one of `violations` comes from the constraint `source`.
    fn violates_constraint(
        &self,
        candidate: &CandidateChange<'s>,
        source: ConstraintSource<'s>,
        mut request: Value,
        violations: &Violations,
    ) -> bool {
        let (arena, root, path) =
            (&self.example_solver.arena, self.new.root.schema, candidate.position.to_path());
        if violations[0].reason == Reason::BadRequest
            || matches!(source, ConstraintSource::Rule(_)) && has_skipped_rules(violations)
        {
            return false;
        }
        prune_unknown_fields(root, &mut request, true, &mut |_| {});
        let Ok(defaulted) = apply_schema_defaults(root, request) else { return false };
        let constraint = arena.find_constraint(candidate.position.nodes.new, source);
        arena.budget.start_query();
        path.select_values(&defaulted).into_iter().filter(|value| !value.is_null()).any(|value| {
            let is_satisfied = constraint.and_then(|constraint| {
                arena.evaluate_formula(constraint.build_full_formula(arena), Some(value))
            });
            is_satisfied.map_or_else(
                || {
                    !matches!(source, ConstraintSource::Rule(_))
                        && violations.iter().any(|violation| path.is_prefix_of(&violation.path))
                },
                |is_satisfied| !is_satisfied,
            )
        })
    }
}

/// Whether `violations` prevented the server from running the CEL rules.
fn has_skipped_rules(violations: &Violations) -> bool {
    violations.iter().any(|violation| violation.kind == ViolationKind::RulesSkipped)
}
