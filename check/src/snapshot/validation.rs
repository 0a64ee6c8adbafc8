//! Validates and lints the CRDs that are passed to `assert_crds`.

use super::error::{CrdError, SnapshotError};
use crate::diagnostics::violation::{Violation, ViolationKind, Violations};
use crate::lints::pipeline::{CrdCheckResults, validate_and_lint_crd};
use crate::manifests::comparison::get_crd_name;
use crate::manifests::{Comparison, CrdSet};
use crate::release::Release;
use crate::upgrade::ChangeKind;
use serde_json::Value;
use std::collections::HashSet;

/// CRDs that the server accepts.
pub(super) struct ValidCrds {
    pub crds: CrdSet,
    /// The name and the lints of each CRD whose only lints are fields that its storage version
    /// prunes. These lints are errors unless they can be accepted as changes.
    storage_lints: Vec<(String, Violations)>,
    release: Release,
}

impl ValidCrds {
    /// Validates and lints `crds`, and returns all their errors together.
    pub fn new(release: Release, crds: &[Value]) -> Result<Self, SnapshotError> {
        let mut valid = ValidCrds { crds: CrdSet::default(), storage_lints: Vec::new(), release };
        let mut errors = Vec::new();
        for crd in crds {
            let name = get_crd_name(crd).to_owned();
            let is_typed = crd["kind"] == "CustomResourceDefinition"
                && crd["apiVersion"] == "apiextensions.k8s.io/v1";
            let CrdCheckResults { unknown_fields, checker, lints } =
                validate_and_lint_crd(crd, release);
            if valid.crds.0.insert(name.clone(), crd.clone()).is_some() {
                errors.push(CrdError::Duplicate { name: name.clone() });
            }
            match (checker.and(unknown_fields), lints) {
                (Err(violations), _) => {
                    errors.push(CrdError::Rejected { name, release, violations })
                }
                _ if !is_typed => errors.push(CrdError::MissingTypeMeta { name }),
                (_, Err(lints)) if lints.iter().all(|lint| get_pruned_field(lint).is_some()) => {
                    valid.storage_lints.push((name, lints))
                }
                (_, Err(lints)) => errors.push(CrdError::Lints { name, lints }),
                _ => {}
            }
        }
        if errors.is_empty() { Ok(valid) } else { Err(SnapshotError::InvalidCrds { errors }) }
    }

    /// Fails for each field that a storage version prunes, unless `comparison` reports that loss,
    /// or `old` has it because it was accepted earlier.
    pub fn check_storage_lints(
        &self,
        old: &CrdSet,
        comparison: &Comparison,
    ) -> Result<(), SnapshotError> {
        let has_unreported_loss = |(name, lints): &&(String, Violations)| {
            let old_lints =
                old.0.get(name).map(|crd| validate_and_lint_crd(crd, self.release).lints);
            let accepted = old_lints.iter().filter_map(|lints| lints.as_ref().err()).flatten();
            let accepted: HashSet<_> = accepted.filter_map(get_pruned_field).collect();
            let reported: HashSet<_> = comparison
                .changes()
                .filter(|(crd, change)| crd == name && change.kind == ChangeKind::Pruned)
                .map(|(_, change)| &*change.field)
                .collect();
            let mut losses = lints.iter().filter_map(get_pruned_field);
            losses.any(|loss| !accepted.contains(&loss) && !reported.contains(loss.1))
        };
        let unreported = self.storage_lints.iter().filter(has_unreported_loss).cloned();
        let errors: Vec<_> =
            unreported.map(|(name, lints)| CrdError::Lints { name, lints }).collect();
        if errors.is_empty() { Ok(()) } else { Err(SnapshotError::InvalidCrds { errors }) }
    }
}

/// Returns the served version and the field, if `lint` says that the storage version prunes it.
fn get_pruned_field(lint: &Violation) -> Option<(&str, &str)> {
    let ViolationKind::StoragePruning { version, field } = &lint.kind else { return None };
    Some((version, field))
}
