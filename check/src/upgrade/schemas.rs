//! Compares the schemas of two versions: it collects the candidates, and classifies each one.

use super::candidate::CandidateChange;
use super::change::Change;
use super::compare::SchemaComparison;
use super::examples::CounterexampleSearch;
use crate::release::Release;
use crate::solver::formula::RequestMode;
use crate::solver::{ServedVersion, Solver, StepBudget};

/// The solvers for one comparison. All comparisons of two CRDs share one budget.
pub(super) struct SchemaComparer<'s> {
    prover: Solver<'s>,
    example_solver: Solver<'s>,
}

impl<'s> SchemaComparer<'s> {
    pub fn new(release: Release, budget: &StepBudget) -> Self {
        SchemaComparer {
            prover: Solver::new(RequestMode::Update, release, budget.clone()),
            example_solver: Solver::new(RequestMode::Create, release, budget.clone()),
        }
    }

    pub fn find_candidates(
        &self,
        old: ServedVersion<'s>,
        new: ServedVersion<'s>,
    ) -> Vec<CandidateChange<'s>> {
        SchemaComparison::new(&self.prover, old.root, new.root).candidates
    }

    /// Returns the changes for clients that send the same requests to `new` as to `old`.
    pub fn compare_requests(&self, old: ServedVersion<'s>, new: ServedVersion<'s>) -> Vec<Change> {
        let SchemaComparison { candidates, changes, newly_nullable, .. } =
            SchemaComparison::new(&self.prover, old.root, new.root);
        let search = CounterexampleSearch {
            newly_nullable: &newly_nullable,
            reads_stored_objects: false,
            ..self.create_search(old, new, &candidates)
        };
        let classified =
            candidates.iter().flat_map(|candidate| search.classify_candidate(candidate));
        classified.chain(changes).collect()
    }

    /// Returns the changes for objects that `old` stored and that `new` reads. It classifies only
    /// the candidates that pass `is_relevant`.
    pub fn compare_reads(
        &self,
        old: ServedVersion<'s>,
        new: ServedVersion<'s>,
        is_relevant: impl Fn(&CandidateChange) -> bool,
    ) -> Vec<Change> {
        let candidates = self.find_candidates(old, new);
        let search = self.create_search(old, new, &candidates);
        let relevant = candidates.iter().filter(|candidate| is_relevant(candidate));
        relevant.flat_map(|candidate| search.classify_candidate(candidate)).collect()
    }

    fn create_search<'a>(
        &'a self,
        old: ServedVersion<'s>,
        new: ServedVersion<'s>,
        candidates: &'a [CandidateChange<'s>],
    ) -> CounterexampleSearch<'a, 's> {
        CounterexampleSearch {
            old,
            new,
            prover: &self.prover,
            example_solver: &self.example_solver,
            candidates,
            newly_nullable: &[],
            reads_stored_objects: true,
            shared_example: Default::default(),
        }
    }
}
