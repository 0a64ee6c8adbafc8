//! Searches for an update that confirms a change to a transition rule.

use super::{Counterexample, CounterexampleSearch, has_skipped_rules};
use crate::diagnostics::field_pattern::{FieldPattern, PatternSegment};
use crate::solver::ServedVersion;
use crate::solver::formula::JsonKind;
use crate::solver::single_rule::{RuleOutcome, SingleRule};
use crate::upgrade::candidate::CandidateChange;
use crate::upgrade::change::ChangeKind;
use serde_json::Value;

/// The CRD under which the stored object of an update is created.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CreatingCrd {
    /// Both CRDs can create the stored object, so the example can be reproduced without an upgrade.
    Either,
    /// The old CRD creates the stored object. A new rule may forbid that create, and still apply to
    /// updates of the object.
    Old,
}

impl<'s> CounterexampleSearch<'_, 's> {
    pub(super) fn find_update_counterexample(
        &self,
        candidate: &CandidateChange<'s>,
        rule: SingleRule<'s>,
    ) -> Option<Counterexample> {
        let find_changed = |creator| {
            [RuleOutcome::Failed, RuleOutcome::Error]
                .into_iter()
                .find_map(|outcome| self.find_changed_value(candidate, rule, outcome, creator))
        };
        find_changed(CreatingCrd::Either)
            .or_else(|| self.find_null_update_counterexample(candidate))
            .or_else(|| find_changed(CreatingCrd::Old))
    }

    fn find_changed_value(
        &self,
        candidate: &CandidateChange<'s>,
        rule: SingleRule<'s>,
        outcome: RuleOutcome,
        creator: CreatingCrd,
    ) -> Option<Counterexample> {
        let arena = &self.example_solver.arena;
        // The values avoid the other changes, which would mask `candidate`.
        let violated =
            self.iter_other_violations(candidate, creator).filter_map(|(position, violated)| {
                position.lift_to_ancestor(&candidate.position, arena, violated)
            });
        let restriction = arena.build_conjunction([
            !arena.build_disjunction(violated),
            self.old.build_node_constraint(arena, candidate.position.nodes.old),
        ]);
        self.example_solver
            .find_updates(candidate.position.nodes.old, restriction, rule, outcome)
            .into_iter()
            .find_map(|values| {
                let attempt = |avoidance| {
                    let object = |value| {
                        self.old.find_object(
                            self.example_solver,
                            arena.build_conjunction([
                                candidate.position.lift_to_root(arena, arena.build_equals(value)),
                                avoidance,
                            ]),
                        )
                    };
                    let stored = vec![object(&values[0])?, object(&values[1])?];
                    let [previous, example] =
                        [0, 1].map(|index| self.old.strip_defaults(stored[index].clone()));
                    let is_confirmed =
                        self.is_rejected_update(candidate, &previous, &example, creator);
                    Ok((
                        is_confirmed.then_some(Counterexample {
                            kind: ChangeKind::Refused,
                            example,
                            previous: Some(previous),
                        }),
                        stored,
                    ))
                };
                self.retry_avoiding_other_changes(candidate, creator, attempt).ok()
            })
    }

    /// Finds an update that only sets a null, which the old CRD dropped before running the rule.
    fn find_null_update_counterexample(
        &self,
        candidate: &CandidateChange<'s>,
    ) -> Option<Counterexample> {
        let arena = &self.example_solver.arena;
        self.iter_newly_nullable_fields(candidate).find_map(|field| {
            let [parent @ .., PatternSegment::Field(name)] = &field.0[..] else { return None };
            let omitted = arena.build_equals_or_missing(
                self.old.root.resolve_path(field)?.resolve_default().ok()?.as_ref(),
            );
            let parent_value = arena.build_conjunction([
                arena.build_has_kind(JsonKind::Object),
                arena.build_field(name, omitted),
            ]);
            let previous = self
                .old
                .find_object(
                    self.example_solver,
                    arena.build_exists_at(&FieldPattern(parent.to_vec()), parent_value),
                )
                .ok()?;
            let mut example = previous.clone();
            field.set_null(&mut example);
            let is_confirmed =
                self.is_rejected_update(candidate, &previous, &example, CreatingCrd::Either);
            is_confirmed.then_some(Counterexample {
                kind: ChangeKind::Refused,
                example,
                previous: Some(previous),
            })
        })
    }

    fn is_rejected_update(
        &self,
        candidate: &CandidateChange<'s>,
        previous: &Value,
        example: &Value,
        creator: CreatingCrd,
    ) -> bool {
        let update = |version: ServedVersion| {
            let creator = if creator == CreatingCrd::Old { self.old } else { version };
            let stored = creator.admit_object(&creator.set_type_fields(previous.clone()), None);
            let stored = version.set_type_fields(stored.ok()?);
            Some(version.admit_object(&version.set_type_fields(example.clone()), Some(&stored)))
        };
        let path = candidate.position.to_path();
        let (Some(Ok(_)), Some(Err(violations))) = (update(self.old), update(self.new)) else {
            return false;
        };
        !has_skipped_rules(&violations)
            && violations.iter().any(|violation| path.is_prefix_of(&violation.path))
    }
}
