//! Traverses two schemas in parallel. It proves changes safe at a single node where possible, and
//! collects the others as candidates.

use super::candidate::{CandidateChange, CandidateKind, ChildChange};
use super::change::{Change, ChangeKind};
use super::messages;
use super::position::{NodePair, SchemaPosition};
use crate::diagnostics::field_pattern::{FieldPattern, PatternSegment};
use crate::server::value::defaulting;
use crate::server::value::prune::prune_unknown_fields;
use crate::solver::formula::{Constraint, ConstraintSource, Formula};
use crate::solver::{NodeRole, SchemaNode, Solver, SolverError};
use std::collections::BTreeSet;
use std::rc::Rc;
use structural_schema_types::Type;
use structural_schema_types::server::is_resource_field;

pub(super) struct SchemaComparison<'a, 's> {
    prover: &'a Solver<'s>,
    pub candidates: Vec<CandidateChange<'s>>,
    /// The changes that are reported without a counterexample.
    pub changes: Vec<Change>,
    /// The fields at which the old CRD drops a null and the new CRD stores it.
    pub newly_nullable: Vec<FieldPattern>,
}

impl<'a, 's> SchemaComparison<'a, 's> {
    pub fn new(prover: &'a Solver<'s>, old: SchemaNode<'s>, new: SchemaNode<'s>) -> Self {
        let mut comparison = SchemaComparison {
            prover,
            candidates: Vec::new(),
            changes: Vec::new(),
            newly_nullable: Vec::new(),
        };
        let nodes = NodePair { old, new };
        if !nodes.are_equivalent() {
            comparison.compare_node(&Rc::new(SchemaPosition { nodes, parent: None }));
        }
        comparison
    }

    /// Compares the nodes at `position` and their descendants. Returns whether the type may have
    /// narrowed.
    fn compare_node(&mut self, position: &Rc<SchemaPosition<'s>>) -> bool {
        let nodes @ NodePair { old, new } = position.nodes;
        let unproved_sources = self.compare_constraints(position);
        self.compare_merge_strategy(position);
        let both_allow = |type_| old.allows_type(type_) && new.allows_type(type_);
        if both_allow(Type::Object) {
            // A node that becomes an embedded resource is reported once, not for each implicit
            // field.
            let is_compared =
                |name: &&str| old.is_resource() || !new.is_resource() || !is_resource_field(name);
            nodes
                .collect_field_names()
                .into_iter()
                .filter(is_compared)
                .for_each(|name| self.compare_child(position, PatternSegment::Field(name.into())));
            self.compare_child(position, PatternSegment::Values);
        }
        // Undeclared lists can nest without limit, and comparing one level is sufficient.
        let is_undeclared = !old.is_declared() && !new.is_declared();
        if both_allow(Type::Array) && !is_undeclared {
            self.compare_child(position, PatternSegment::Items);
        }
        unproved_sources.contains(&ConstraintSource::Keyword("type"))
    }

    /// Compares the constraints at `position`. Returns the sources of those that could not be
    /// proved safe.
    fn compare_constraints(
        &mut self,
        position: &Rc<SchemaPosition<'s>>,
    ) -> Vec<ConstraintSource<'s>> {
        let (arena, nodes) = (&self.prover.arena, position.nodes);
        arena.budget.start_query();
        let [old, new] = [nodes.old, nodes.new].map(|node| arena.get_constraints(node));
        let [old_formulas, new_formulas]: [BTreeSet<Formula>; 2] = [&old, &new]
            .map(|constraints| constraints.iter().map(|constraint| constraint.formula).collect());
        let mut unproved_sources = Vec::new();
        for Constraint { source, formula, .. } in new.iter() {
            arena.budget.start_query();
            if !old_formulas.contains(&nodes.rewrite_formula(arena, *formula))
                && self.add_candidate(position, CandidateKind::Constraint(*source))
            {
                unproved_sources.push(*source);
            }
        }
        for Constraint { source, formula, .. } in
            old.iter().filter(|constraint| !new_formulas.contains(&constraint.formula))
        {
            let is_removed = match source {
                ConstraintSource::Required(name) => nodes.new.get_field(name).is_none(),
                _ => false,
            };
            if unproved_sources.is_empty()
                && !is_removed
                && self.prover.run_query(
                    nodes.new,
                    arena.build_conjunction([arena.build_is_set(), !*formula]),
                ) != Err(SolverError::Unsatisfiable)
            {
                self.changes.push(messages::create_loosened_change(position, *source));
            }
        }
        unproved_sources
    }

    /// Adds a candidate of `kind`, unless it provably affects no value of the old node. Returns
    /// whether it was added.
    fn add_candidate(
        &mut self,
        position: &Rc<SchemaPosition<'s>>,
        kind: CandidateKind<'s>,
    ) -> bool {
        let candidate = CandidateChange { position: position.clone(), kind };
        self.prover.arena.budget.start_query();
        let is_safe =
            self.prover.run_query(position.nodes.old, candidate.build_goal(&self.prover.arena))
                == Err(SolverError::Unsatisfiable);
        self.candidates.extend((!is_safe).then_some(candidate));
        !is_safe
    }

    fn compare_child(&mut self, parent: &Rc<SchemaPosition<'s>>, segment: PatternSegment) {
        let child_change = |child_change| CandidateKind::Child(segment.clone(), child_change);
        let field = || parent.to_path().join(segment.clone());
        let nodes =
            match (parent.nodes.old.get_child(&segment), parent.nodes.new.get_child(&segment)) {
                (None, None) => return,
                (Some(_), None) => {
                    self.add_candidate(parent, child_change(ChildChange::Pruned));
                    return;
                }
                (None, Some(new)) => {
                    self.changes.push(Change::new(
                        ChangeKind::Added,
                        field(),
                        messages::describe_new_child(&segment),
                    ));
                    return self.check_new_default(parent, &segment, new);
                }
                (Some(old), Some(new)) => NodePair { old, new },
            };
        if nodes.are_equivalent() {
            return;
        }
        let NodePair { old, new } = nodes;
        if !old.is_declared() {
            self.check_new_default(parent, &segment, new);
        } else if get_applied_default(old, &segment) != get_applied_default(new, &segment)
            && old.resolve_default() != new.resolve_default()
        {
            // The candidate is added without a proof, which would build all defaults of `parent`
            // for each changed default.
            let kind = child_change(ChildChange::DefaultChanged);
            self.candidates.push(CandidateChange { position: parent.clone(), kind });
        } else if old.schema.default == new.schema.default
            && prune_default(old) != prune_default(new)
        {
            let message = "the default is the same, but other fields are pruned from it";
            let change =
                Change::new(ChangeKind::Unproven, field(), message).with_subject("default");
            self.changes
                .push(change.with_advice("Check that the default is valid for both schemas."));
        }
        let is_retyped = self.compare_node(&Rc::new(SchemaPosition {
            nodes,
            parent: Some((parent.clone(), segment.clone())),
        }));
        if old.can_store_null() && !new.can_store_null() && !is_retyped {
            self.add_candidate(parent, child_change(ChildChange::NullNotStored));
        }
        if nodes.is_newly_nullable() {
            self.newly_nullable.push(field());
            if !new.can_store_null() {
                self.add_candidate(parent, child_change(ChildChange::NullRejected));
            }
        }
        if new.can_store_null() && !old.can_store_null() && new.is_declared() {
            self.changes.push(Change::new(ChangeKind::Loosened, field(), "null is now stored"));
        }
    }

    /// Adds a candidate if the default of `new` is invalid. A valid CRD can have one: the server
    /// skips defaults inside maps, ignores int-or-string, and does not apply nested defaults before
    /// validating.
    fn check_new_default(
        &mut self,
        parent: &Rc<SchemaPosition<'s>>,
        segment: &PatternSegment,
        new: SchemaNode<'s>,
    ) {
        let Some(mut default) = new.schema.default.clone() else { return };
        // Nulls are dropped before defaults are applied, so those inside a default remain.
        let is_too_large = defaulting::apply_defaults(new.schema, &mut default).is_err();
        self.prover.arena.budget.start_query();
        if matches!(segment, PatternSegment::Field(_))
            && (is_too_large || !self.prover.is_valid_with_rules(new, &default))
        {
            self.add_candidate(
                parent,
                CandidateKind::Child(segment.clone(), ChildChange::InvalidDefault),
            );
        }
    }

    fn compare_merge_strategy(&mut self, position: &SchemaPosition<'s>) {
        let NodePair { old, new } = position.nodes;
        if old.schema.type_ == new.schema.type_ && old.role != NodeRole::Metadata {
            self.changes.extend(messages::create_merging_change(position));
        }
    }
}

/// Returns the declared default of `node`, if the server ever applies it. An item or a map value is
/// defaulted only if it is null.
fn get_applied_default<'s>(
    node: SchemaNode<'s>,
    segment: &PatternSegment,
) -> Option<&'s serde_json::Value> {
    node.schema
        .default
        .as_ref()
        .filter(|_| matches!(segment, PatternSegment::Field(_)) || !node.schema.nullable)
}

/// Returns the default of `node` after pruning. Inside a map, the server accepts a default with
/// unknown fields.
fn prune_default(node: SchemaNode) -> Option<serde_json::Value> {
    let mut default = node.schema.default.clone()?;
    prune_unknown_fields(node.schema, &mut default, node.is_resource(), &mut |_| {});
    Some(default)
}
