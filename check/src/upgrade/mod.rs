//! Compares two CRDs, and determines which changes break existing objects or clients.
//!
//! | Module | Responsibility |
//! |---|---|
//! | `change`, `cause`, `names`, `report` | The result types, their names and their formatting |
//! | `compared_crd`, `definition` | A CRD's versions, and its changes outside the schemas |
//! | `position` | A position in both schemas, and how the new CRD decodes an old value |
//! | `candidate`, `messages` | A potentially breaking change, and its description |
//! | `compare` | Traverses both schemas, and proves changes safe where possible |
//! | `examples` | Searches for an object that confirms each remaining candidate |
//! | `schemas`, `versions` | Compare a version with its successor, and with the other versions |

mod candidate;
mod cause;
mod change;
mod compare;
mod compared_crd;
mod definition;
mod examples;
mod messages;
mod names;
mod position;
mod report;
mod schemas;
mod versions;

pub use change::{Change, ChangeKind, Changes};
#[cfg(feature = "yaml")]
pub(crate) use {
    names::AmbiguousNames,
    report::{ChangeReport, LINE_WIDTH, WrappedLines},
};

use crate::diagnostics::violation::{ViolationReport, Violations};
use crate::input;
use crate::release::Release;
use crate::solver::{ServedVersion, StepBudget, run_with_solver_stack};
use compared_crd::ComparedCrd;
use schemas::SchemaComparer;
use serde::Serialize;
use versions::VersionComparison;

/// Returns the changes from the CRD `old` to the CRD `new`. Each is proved safe, confirmed as
/// breaking by an example, or reported as unproven.
///
/// It fails only if one of the CRDs is invalid. Without a conversion webhook, stored objects are
/// also followed through the other versions: see [`Change::other_version`].
///
/// ```
/// # use serde_json::{Value, json};
/// # fn crd(spec: Value) -> Value {
/// #     let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
/// #     json!({"metadata": {"name": "backups.example.com"}, "spec": {
/// #         "group": "example.com", "scope": "Cluster",
/// #         "names": {"kind": "Backup", "plural": "backups"},
/// #         "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
/// #     }})
/// # }
/// let old = crd(json!({"type": "object", "properties": {"keep": {"type": "integer"}}}));
/// let positive = json!({"type": "integer", "minimum": 1});
/// let new = crd(json!({"type": "object", "properties": {"keep": positive}}));
///
/// let mut changes = structural_schema_check::upgrade(&old, &new)?;
/// assert!(changes.fails());
/// assert_eq!(changes[0].example.as_ref().unwrap()["spec"], json!({"keep": 0}));
///
/// assert!(changes.accept("refused:v1:spec.keep"));
/// assert!(!changes.fails());
/// # Ok::<(), structural_schema_check::Violations>(())
/// ```
pub fn upgrade(
    old: &(impl Serialize + ?Sized),
    new: &(impl Serialize + ?Sized),
) -> Result<Changes, Violations> {
    compare_crds(old, new, Release::default())
}

/// Returns the changes from the CRD `old` to the CRD `new` on `release`.
pub(crate) fn compare_crds(
    old: &(impl Serialize + ?Sized),
    new: &(impl Serialize + ?Sized),
    release: Release,
) -> Result<Changes, Violations> {
    run_with_solver_stack(|| {
        let [old, new] = [input::read_document(old), input::read_document(new)]
            .map(|document| ComparedCrd::new(document?.value, release));
        compare_valid_crds(release, old, new)
    })
}

/// Returns the changes between the versions of `crd`, as if they were added one after another.
#[cfg(feature = "yaml")]
pub(crate) fn compare_versions_of_new_crd(
    crd: &serde_json::Value,
    release: Release,
) -> Result<Vec<Change>, Violations> {
    run_with_solver_stack(|| {
        let crd = &ComparedCrd::new(input::read_document(crd)?.value, release)?;
        let budget = &StepBudget::default();
        Ok(VersionComparison { old: crd, new: crd, release, budget }.compare_with_later_versions())
    })
}

fn compare_valid_crds(
    release: Release,
    old: Result<ComparedCrd, Violations>,
    new: Result<ComparedCrd, Violations>,
) -> Result<Changes, Violations> {
    let mut report = ViolationReport::default();
    for (side, crd) in [("old", &old), ("new", &new)] {
        for violation in crd.as_ref().err().into_iter().flatten() {
            report.add_violation(
                violation.to_location(),
                violation.reason,
                format_args!("in the {side} CRD: {}", violation.message),
            );
        }
    }
    report.into_result()?;
    let (old, new, budget) = (&old?, &new?, &StepBudget::default());
    let mut changes = definition::compare_definitions(old, new);
    changes.extend(compare_served_versions(old, new, &SchemaComparer::new(release, budget)));
    changes.extend(VersionComparison { old, new, release, budget }.compare_all_versions(&changes));
    Ok(Changes::new(changes))
}

/// Compares each version that both CRDs serve with itself.
fn compare_served_versions<'s>(
    old: &'s ComparedCrd,
    new: &'s ComparedCrd,
    comparer: &SchemaComparer<'s>,
) -> Vec<Change> {
    let pairs = old.iter_versions().filter_map(|old| {
        let new = new.find_version(old.api.name)?;
        (old.is_served && new.is_served).then_some((old.api, new.api))
    });
    let mut compared: Vec<(ServedVersion, ServedVersion, Vec<Change>)> = Vec::new();
    for (old, new) in pairs {
        // Versions often share their schema, so reuse an earlier result.
        let equivalent = compared.iter().find(|(other_old, other_new, _)| {
            other_old.root == old.root && other_new.root == new.root
        });
        let changes = equivalent
            .filter(|_| !old.root.depends_on_api_version() && !new.root.depends_on_api_version())
            .map_or_else(|| comparer.compare_requests(old, new), |(.., changes)| changes.clone());
        compared.push((old, new, changes));
    }
    let with_version = |(old, _, changes): (_, _, Vec<Change>)| {
        changes.into_iter().map(move |one| one.with_version(old))
    };
    compared.into_iter().flat_map(with_version).collect()
}
