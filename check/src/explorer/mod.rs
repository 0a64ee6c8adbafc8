//! Runs a test on valid objects that cover every field, variant, enum value and bound of a version.
//!
//! | Module | Responsibility |
//! |---|---|
//! | `outcome` | The interface of a test, and its results |
//! | `exemptions` | The fields that the caller fixes to one value |
//! | `findings` | Attributes failures to fields |
//! | `field_context` | A field with its ancestors and enclosing variants |
//! | `probes` | The test values for one node |
//! | `isolation` | Validates the value of one node |
//! | `visitor` | Tests one field at a time |
//! | `batches` | Tests many independent fields in each object |

mod batches;
mod exemptions;
mod field_context;
mod findings;
mod isolation;
mod outcome;
mod probes;
mod visitor;

pub(crate) use exemptions::{Exemption, Exemptions};
pub(crate) use field_context::{join_pointer, replace_value};
pub(crate) use findings::Finding;
pub(crate) use outcome::{Failure, ObjectTest, Outcome};

use crate::diagnostics::violation::{ViolationReport, Violations};
use crate::release::Release;
use crate::server::checker::Checker;
use crate::solver::formula::{Formula, FormulaArena, RequestMode};
use crate::solver::{ServedVersion, Solver, SolverCrd, StepBudget};
use batches::ValueCache;
use serde::Serialize;
use serde_json::Value;
use std::cell::RefCell;
use std::collections::HashSet;
use visitor::FieldVisitor;

/// Generates the objects of the versions of one CRD.
pub(crate) struct Explorer<'s> {
    solver: Solver<'s>,
    value_cache: ValueCache<'s>,
}

/// A version, with the exemptions that apply to it.
pub(crate) struct ExploredVersion<'s> {
    pub version: ServedVersion<'s>,
    pub exemptions: Exemptions,
}

impl<'s> Explorer<'s> {
    pub fn new(release: Release) -> Self {
        let create_solver = || Solver::new(RequestMode::Create, release, StepBudget::default());
        Explorer { solver: create_solver(), value_cache: ValueCache::new(create_solver()) }
    }

    /// Applies each of `exemptions` to those of `versions` that accept it. It fails if none does.
    pub fn apply_exemptions<const N: usize>(
        &self,
        versions: [ServedVersion<'s>; N],
        exemptions: &[Exemption],
    ) -> Result<[ExploredVersion<'s>; N], Violations> {
        let mut versions =
            versions.map(|version| ExploredVersion { version, exemptions: Exemptions::NONE });
        let mut report = ViolationReport::default();
        for exemption in exemptions {
            if let Err(violations) = exemption.apply_to_versions(&self.solver, &mut versions) {
                report.append_violations(violations);
            }
        }
        report.into_result().map(|()| versions)
    }

    /// Applies those of `exemptions` that `version` accepts, and ignores the others.
    pub fn apply_accepted_exemptions(
        &self,
        version: ServedVersion<'s>,
        exemptions: &[Exemption],
    ) -> ExploredVersion<'s> {
        let mut versions = [ExploredVersion { version, exemptions: Exemptions::NONE }];
        for exemption in exemptions {
            _ = exemption.apply_to_versions(&self.solver, &mut versions);
        }
        let [explored] = versions;
        explored
    }

    /// Finds a small object of `explored` that satisfies the formula that `build_goal` returns.
    pub fn find_object(
        &self,
        explored: &ExploredVersion<'s>,
        build_goal: impl FnOnce(&FormulaArena<'s>) -> Formula,
    ) -> Option<Value> {
        let arena = &self.solver.arena;
        let goal = arena.build_conjunction([build_goal(arena), explored.exemptions.formula]);
        explored.version.find_object(&self.solver, goal).ok()
    }

    /// Runs `test` on the objects of `explored`, and returns at most one finding for each field.
    pub fn run_test(&self, explored: &ExploredVersion<'s>, test: &dyn ObjectTest) -> Vec<Finding> {
        let visitor = FieldVisitor {
            solver: &self.solver,
            value_cache: &self.value_cache,
            version: explored.version,
            root: explored.version.root,
            exemptions: &explored.exemptions,
            test,
            outcomes: Default::default(),
        };
        visitor.visit_root().into_list(test)
    }

    /// Returns the distinct objects of `explored`. It fails if a field occurs in none of them.
    pub fn collect_objects(
        &self,
        explored: &ExploredVersion<'s>,
    ) -> Result<Vec<Value>, Violations> {
        let collector = ObjectCollector { version: explored.version, objects: RefCell::default() };
        let mut report = ViolationReport::default();
        for finding in self.run_test(explored, &collector) {
            finding.add_to_report(explored.version, &mut report);
        }
        report.into_result()?;
        let mut objects = collector.objects.into_inner();
        let mut seen = HashSet::new();
        let are_new: Vec<_> = objects.iter().map(|object| seen.insert(object)).collect();
        let mut are_new = are_new.into_iter();
        objects.retain(|_| are_new.next() == Some(true));
        Ok(objects)
    }
}

/// Compiles `crd` with every version served. A version that is not served may still have stored
/// objects, which a webhook must convert.
pub(crate) fn compile_all_versions(
    crd: &(impl Serialize + ?Sized),
    release: Release,
) -> Result<SolverCrd, Violations> {
    let mut checker = Checker::from_crd(crd, release)?;
    checker.definition.spec.versions.iter_mut().for_each(|version| version.served = true);
    Ok(SolverCrd::new(checker))
}

struct ObjectCollector<'s> {
    version: ServedVersion<'s>,
    objects: RefCell<Vec<Value>>,
}

impl ObjectTest for ObjectCollector<'_> {
    fn test_object(&self, object: Value) -> Outcome {
        // The server has not validated a batch, and the caller relies on every object being valid.
        let Ok(stored) = self.version.admit_object(&object, None) else { return Outcome::Rejected };
        self.objects.borrow_mut().push(stored);
        Outcome::PASSED
    }
}
