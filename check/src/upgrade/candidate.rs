//! A potentially breaking change.

use super::position::{NodePair, SchemaPosition};
use crate::diagnostics::field_pattern::{FieldPattern, PatternSegment};
use crate::solver::formula::{ConstraintSource, Formula, FormulaArena, JsonKind};
use std::rc::Rc;

pub(super) struct CandidateChange<'s> {
    pub position: Rc<SchemaPosition<'s>>,
    pub kind: CandidateKind<'s>,
}

pub(super) enum CandidateKind<'s> {
    /// A value may violate a constraint of the new node.
    Constraint(ConstraintSource<'s>),
    /// One of the node's children may be stored differently or rejected.
    Child(PatternSegment, ChildChange),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ChildChange {
    /// The new CRD does not declare the child.
    Pruned,
    /// A stored null is dropped, defaulted or rejected.
    NullNotStored,
    /// A null that was dropped now reaches an `enum`, which rejects it.
    NullRejected,
    DefaultChanged,
    /// A new field's default is invalid in an object, although the server accepts the CRD.
    InvalidDefault,
}

impl<'s> CandidateChange<'s> {
    /// Returns the field at which the change is reported.
    pub fn to_field_pattern(&self) -> FieldPattern {
        match &self.kind {
            CandidateKind::Constraint(ConstraintSource::Required(name)) => {
                self.position.to_path().join_field(name)
            }
            CandidateKind::Constraint(_) => self.position.to_path(),
            CandidateKind::Child(segment, _) => self.position.to_path().join(segment.clone()),
        }
    }

    /// Builds a formula that every affected value at `position` satisfies, in its form under the
    /// old CRD.
    pub fn build_goal(&self, arena: &FormulaArena<'s>) -> Formula {
        let nodes = self.position.nodes;
        match &self.kind {
            CandidateKind::Constraint(source) => {
                arena.find_constraint(nodes.new, *source).map_or(Formula::FALSE, |constraint| {
                    let rule_violation = constraint.rule_check.map(|rule_check| !rule_check);
                    self.build_stored_condition(
                        arena,
                        arena.build_conjunction(
                            rule_violation.into_iter().chain([!constraint.formula]),
                        ),
                    )
                })
            }
            CandidateKind::Child(segment, ChildChange::Pruned) => {
                nodes.build_child_formula(arena, segment, arena.build_is_present())
            }
            CandidateKind::Child(segment, ChildChange::NullNotStored) => {
                nodes.build_child_formula(arena, segment, arena.build_has_kind(JsonKind::Null))
            }
            CandidateKind::Child(segment, _) => {
                let Ok(default) =
                    nodes.old.get_child(segment).map_or(Ok(None), |old| old.resolve_default())
                else {
                    // The old default is too large to store, so no stored object relies on it.
                    return Formula::FALSE;
                };
                match (segment, default) {
                    (PatternSegment::Field(name), default) => {
                        let omitted = arena.build_equals_or_missing(
                            default.filter(|_| nodes.old.has_field_default(name)).as_ref(),
                        );
                        arena.build_conjunction([
                            arena.build_has_kind(JsonKind::Object),
                            arena.build_field(name, omitted),
                        ])
                    }
                    (_, Some(default)) => {
                        nodes.build_child_formula(arena, segment, arena.build_equals(&default))
                    }
                    (PatternSegment::Values, None) => arena.build_has_kind(JsonKind::Object),
                    (PatternSegment::Items, None) => Formula::FALSE,
                }
            }
        }
    }

    /// Builds "the stored value satisfies `formula` under the new CRD". Values of the wrong type
    /// are excluded, because they are reported separately.
    pub fn build_stored_condition(&self, arena: &FormulaArena<'s>, formula: Formula) -> Formula {
        let nodes @ NodePair { new, .. } = self.position.nodes;
        let type_ = ConstraintSource::Keyword("type");
        let has_type = arena
            .find_constraint(new, type_)
            .filter(|_| !matches!(self.kind, CandidateKind::Constraint(source) if source == type_));
        arena.build_conjunction([
            arena.build_is_set(),
            has_type.map_or(Formula::TRUE, |constraint| constraint.formula),
            nodes.rewrite_formula(arena, formula),
        ])
    }
}
