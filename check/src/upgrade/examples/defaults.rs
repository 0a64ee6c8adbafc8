//! Searches for an object that confirms a change to a field with a default.

use super::{AdmittedExample, Counterexample, CounterexampleSearch};
use crate::diagnostics::field_pattern::PatternSegment;
use crate::solver::SolverResult;
use crate::upgrade::candidate::CandidateChange;
use crate::upgrade::change::ChangeKind;
use serde_json::Value;

impl<'s> CounterexampleSearch<'_, 's> {
    /// Finds an object that omits the child at `segment`. `search` looks for one with the old
    /// default.
    pub(super) fn find_default_counterexample(
        &self,
        candidate: &CandidateChange<'s>,
        segment: &PatternSegment,
        search: impl FnOnce() -> SolverResult<Counterexample>,
    ) -> SolverResult<Counterexample> {
        // A stored object contains every default, so a separate example for each change would take
        // quadratic time.
        if let Some(AdmittedExample { example, stored }) = &*self.shared_example.borrow()
            && candidate.confirms_default_change(segment, stored.each_ref())
        {
            let example = example.clone();
            return Ok(Counterexample { kind: ChangeKind::Default, example, previous: None });
        }
        let counterexample = search()
            .or_else(|error| self.find_example_with_new_default(candidate, segment).ok_or(error))?;
        let example = &counterexample.example;
        if let [Ok(before), Ok(after)] = [self.old, self.new]
            .map(|version| version.admit_object(&version.set_type_fields(example.clone()), None))
        {
            let admitted = AdmittedExample { example: example.clone(), stored: [before, after] };
            self.shared_example.replace(Some(admitted));
        }
        Ok(counterexample)
    }

    /// Finds an example of `candidate` whose child at `segment` differs from its old default. After
    /// another version prunes the default, a read restores it.
    pub(super) fn find_non_default_value(
        &self,
        candidate: &CandidateChange<'s>,
        segment: &PatternSegment,
    ) -> Option<Counterexample> {
        let (arena, nodes) = (&self.example_solver.arena, candidate.position.nodes);
        let default = nodes.old.get_child(segment)?.resolve_default().ok()??;
        arena.budget.start_query();
        let goal = nodes.build_child_formula(arena, segment, !arena.build_equals(&default));
        self.find_counterexample(candidate, goal).ok()
    }

    /// Finds a counterexample for `candidate` whose child at `segment` equals the new default,
    /// because the other new constraints may reject every object with the old default.
    fn find_example_with_new_default(
        &self,
        candidate: &CandidateChange<'s>,
        segment: &PatternSegment,
    ) -> Option<Counterexample> {
        let (arena, nodes) = (&self.example_solver.arena, candidate.position.nodes);
        let default = nodes.new.get_child(segment)?.resolve_default().ok()??;
        arena.budget.start_query();
        let goal = nodes.build_child_formula(arena, segment, arena.build_equals(&default));
        self.find_counterexample(candidate, goal).ok()
    }
}

impl CandidateChange<'_> {
    /// Whether the child at `segment` has another default, and differs in the `stored` objects.
    pub(super) fn confirms_default_change(
        &self,
        segment: &PatternSegment,
        stored: [&Value; 2],
    ) -> bool {
        let field = self.to_field_pattern();
        let child = self.position.nodes.get_child(segment);
        child.is_some_and(|child| child.old.schema.default != child.new.schema.default)
            && field.select_values(stored[0]) != field.select_values(stored[1])
    }
}
