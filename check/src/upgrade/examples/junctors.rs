//! Attributes a stricter junctor to the keywords added to its branches, so that each is reported at
//! its own field.

use super::CounterexampleSearch;
use crate::diagnostics::field_pattern::{FieldPattern, PatternSegment};
use crate::solver::formula::{BranchKeyword, ConstraintSource, Formula, FormulaArena};
use crate::upgrade::candidate::CandidateChange;
use crate::upgrade::change::Change;
use crate::upgrade::messages;
use std::collections::HashMap;
use structural_schema_types::{Schema, Step};

const MAX_KEYWORDS: usize = 200;

/// A keyword in a branch, with the path of the field that it constrains, relative to the junctor's
/// node.
struct BranchLeaf<'s> {
    keyword: BranchKeyword<'s>,
    path: FieldPattern,
    formula: Formula,
}

impl<'s> CounterexampleSearch<'_, 's> {
    pub(super) fn classify_junctor(
        &self,
        candidate: &CandidateChange<'s>,
        junctor: ConstraintSource<'s>,
    ) -> Vec<Change> {
        let schema = candidate.position.nodes.new.schema;
        // Builds "a value violates the junctor, even without the `explained` keywords, but not
        // without `added`".
        let goal = |arena: &FormulaArena<'s>,
                    explained: &[BranchKeyword<'s>],
                    added: Option<BranchKeyword<'s>>| {
            arena.budget.start_query();
            let translate_without = |ignored: &[BranchKeyword<'s>]| {
                let constraint = arena
                    .translate_keywords(schema, ignored)
                    .into_iter()
                    .find(|constraint| constraint.source == junctor);
                constraint.map_or(Formula::TRUE, |constraint| constraint.formula)
            };
            let passes_without_added =
                added.map_or(Formula::TRUE, |added| translate_without(&[added]));
            candidate.build_stored_condition(
                arena,
                arena.build_conjunction([
                    !translate_without(&[]),
                    !translate_without(explained),
                    passes_without_added,
                ]),
            )
        };
        let (mut changes, mut explained) = (Vec::new(), Vec::new());
        for BranchLeaf { keyword, path, .. } in self.find_added_keywords(candidate, junctor) {
            let Ok(counterexample) = self.find_counterexample(
                candidate,
                goal(&self.example_solver.arena, &explained, Some(keyword)),
            ) else {
                continue;
            };
            let change = counterexample
                .into_change(candidate)
                .with_path(candidate.to_field_pattern().concat(&path))
                .with_message(messages::describe_branch_keyword(junctor, keyword.0, keyword.1));
            changes.push(change);
            explained.push(keyword);
        }
        let remaining_result =
            self.find_counterexample(candidate, goal(&self.example_solver.arena, &explained, None));
        changes.extend(self.conclude_search(candidate, remaining_result, || {
            goal(&self.prover.arena, &explained, None)
        }));
        changes
    }

    /// Returns the keywords of `junctor` that occur more often in the new node's branches than in
    /// the old node's.
    fn find_added_keywords(
        &self,
        candidate: &CandidateChange<'s>,
        junctor: ConstraintSource<'s>,
    ) -> Vec<BranchLeaf<'s>> {
        let (arena, nodes) = (&self.prover.arena, candidate.position.nodes);
        arena.budget.start_query();
        let leaves = |branches: &mut dyn Iterator<Item = &'s Schema>| {
            let mut leaves = Vec::new();
            branches.for_each(|branch| {
                collect_leaves(arena, branch, &FieldPattern::default(), &mut leaves)
            });
            leaves
        };
        let mut count_changes = HashMap::new();
        for (node, delta) in [(nodes.old, -1), (nodes.new, 1)] {
            for leaf in leaves(&mut iter_positive_branches(node.schema)) {
                *count_changes.entry((leaf.path, leaf.formula)).or_insert(0) += delta;
            }
        }
        let branches = match junctor {
            ConstraintSource::Branch(index) => &nodes.new.schema.all_of[index..=index],
            ConstraintSource::Keyword("anyOf") => &nodes.new.schema.any_of,
            _ => &nodes.new.schema.one_of,
        };
        let mut added = leaves(&mut branches.iter());
        added.retain(|leaf| {
            !leaf.path.0.is_empty() && count_changes[&(leaf.path.clone(), leaf.formula)] > 0
        });
        // Changing the tag makes any value valid, so keywords that test a tag come last.
        added.sort_by_key(|leaf| {
            matches!(leaf.keyword.1, ConstraintSource::Keyword("enum" | "not"))
        });
        added.truncate(MAX_KEYWORDS);
        added
    }
}

/// Returns the branches of `allOf`, `anyOf` and `oneOf` in `schema`.
fn iter_positive_branches(schema: &Schema) -> impl Iterator<Item = &Schema> {
    schema.branches().filter(|(step, _)| *step != Step::Not).map(|(_, branch)| branch)
}

fn collect_leaves<'s>(
    arena: &FormulaArena<'s>,
    schema: &'s Schema,
    path: &FieldPattern,
    leaves: &mut Vec<BranchLeaf<'s>>,
) {
    for constraint in arena.translate_keywords(schema, &[]) {
        let path = match constraint.source {
            ConstraintSource::Branch(_) | ConstraintSource::Keyword("anyOf" | "oneOf") => continue,
            ConstraintSource::Required(name) => path.join_field(name),
            _ => path.clone(),
        };
        leaves.push(BranchLeaf {
            keyword: (schema, constraint.source),
            path,
            formula: constraint.formula,
        });
    }
    iter_positive_branches(schema).for_each(|branch| collect_leaves(arena, branch, path, leaves));
    schema
        .properties
        .iter()
        .for_each(|(name, field)| collect_leaves(arena, field, &path.join_field(name), leaves));
    schema
        .items
        .iter()
        .for_each(|items| collect_leaves(arena, items, &path.join(PatternSegment::Items), leaves));
}
