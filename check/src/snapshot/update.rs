//! The write policy that the environment variable `UPDATE_CRDS` selects.

use super::error::{SnapshotError, UpdateError};
use crate::manifests::Comparison;
use std::str::FromStr;

pub(super) const UPDATE_VARIABLE: &str = "UPDATE_CRDS";

/// The condition under which the file may be written.
#[derive(Debug, PartialEq)]
pub(super) enum UpdatePolicy {
    /// Never write. If `is_verbose`, the report lists every change.
    Never {
        is_verbose: bool,
    },
    /// Write unless there is a failing change that is not in this list.
    Accepting(NameList),
    Always,
}

/// Names with a comma before and after each. A name may contain a comma, so they are not split.
#[derive(Debug, PartialEq)]
pub(super) struct NameList(String);

impl FromStr for UpdatePolicy {
    type Err = SnapshotError;

    fn from_str(value: &str) -> Result<Self, SnapshotError> {
        // On Windows, `set UPDATE_CRDS=1 && cargo test` includes the trailing space.
        match value.trim() {
            "" | "0" => Ok(UpdatePolicy::Never { is_verbose: false }),
            "verbose" => Ok(UpdatePolicy::Never { is_verbose: true }),
            "1" => Ok(UpdatePolicy::Accepting(NameList::new(""))),
            "breaking" => Ok(UpdatePolicy::Always),
            names if names.contains(':') => Ok(UpdatePolicy::Accepting(NameList::new(names))),
            other => Err(SnapshotError::InvalidVariable { value: other.to_owned() }),
        }
    }
}

impl NameList {
    /// Parses comma-separated `names`, ignoring whitespace around the commas.
    fn new(names: &str) -> Self {
        NameList(format!(",{},", Vec::from_iter(names.split(',').map(str::trim)).join(",")))
    }
}

impl UpdatePolicy {
    /// Fails unless this policy allows writing the file with the changes in `comparison`.
    pub fn check_write_allowed(&self, mut comparison: Comparison) -> Result<(), UpdateError> {
        let all_names = comparison.list_cause_names();
        let is_partly_accepted = match self {
            UpdatePolicy::Always => return Ok(()),
            UpdatePolicy::Never { .. } if all_names.is_empty() => {
                return Err(UpdateError::NotRequested);
            }
            UpdatePolicy::Never { .. } => false,
            UpdatePolicy::Accepting(NameList(list)) => {
                comparison.remove_accepted(&|name| list.contains(&NameList::new(name).0))
            }
        };
        if !comparison.fails() {
            return Ok(());
        }
        let is_unaccepted = |name: &&String| comparison.accept(name);
        let unaccepted_names =
            is_partly_accepted.then(|| all_names.iter().filter(is_unaccepted).cloned().collect());
        Err(UpdateError::BreakingChanges { unaccepted_names, all_names })
    }
}
