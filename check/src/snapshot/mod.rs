//! Keeps a committed file of CRDs up to date.

mod error;
mod file;
#[cfg(test)]
mod tests;
mod update;
mod validation;

use crate::diagnostics::path::{FieldPath, PathStep};
use crate::input::stack::{RecursionDepth, ensure_stack};
use crate::manifests::apply_size::find_oversized_apply;
use crate::manifests::comparison::get_crd_name;
use crate::manifests::{Comparison, CrdSet};
use crate::release::Release;
use crate::upgrade::WrappedLines;
use crate::{input, yaml};
use error::SnapshotError;
use serde::Serialize;
use serde_json::Value;
use std::io::Write;
use std::path::Path;
use update::{UPDATE_VARIABLE, UpdatePolicy};
use validation::ValidCrds;

/// Asserts that `crds` are valid, and that the file at `path` contains exactly them. Call it from a
/// test.
///
/// The comparison is semantic: it ignores comments, line endings and the order of keys and CRDs. A
/// relative `path` is resolved from the package directory, where `cargo test` runs. The environment
/// variable `UPDATE_CRDS` writes the file:
///
/// | `UPDATE_CRDS` | Writes the file |
/// |---|---|
/// | `1` | unless a change from the file's CRDs [fails](fn@crate::upgrade) |
/// | names of causes or [changes](crate::Change::name), with commas | unless another change fails |
/// | `breaking` | unconditionally |
/// | `verbose` | never; it lists every change instead of each cause |
///
/// # Panics
///
/// If a CRD is invalid or has a [lint](fn@crate::lints), or if the file is missing or stale and is
/// not written. The message lists the changes and the command that updates the file.
#[track_caller]
pub fn assert_crds(path: impl AsRef<Path>, crds: impl IntoIterator<Item = impl Serialize>) {
    assert_file_current(path, crds, Release::default());
}

/// Panics unless the file at `path` contains `crds`, or `UPDATE_CRDS` allows writing them to it.
#[track_caller]
pub(crate) fn assert_file_current(
    path: impl AsRef<Path>,
    crds: impl IntoIterator<Item = impl Serialize>,
    release: Release,
) {
    let policy = std::env::var_os(UPDATE_VARIABLE).unwrap_or_default().to_string_lossy().parse();
    match policy.and_then(|policy| read_and_sync_file(release, path.as_ref(), crds, &policy)) {
        // The test harness hides the output of `eprint!` if the test passes.
        Ok(warnings) => _ = std::io::stderr().write_all(warnings.as_bytes()),
        Err(error) => panic!("{error}"),
    }
}

fn read_and_sync_file(
    release: Release,
    path: &Path,
    crds: impl IntoIterator<Item = impl Serialize>,
    policy: &UpdatePolicy,
) -> Result<String, SnapshotError> {
    let crds =
        crds.into_iter().map(|crd| input::read_document(&crd)).collect::<Result<Vec<_>, _>>();
    let crds = crds.map_err(SnapshotError::Unserializable)?;
    let depth = crds.iter().map(|crd| crd.depth).max().ok_or(SnapshotError::NoCrds)?;
    ensure_stack(RecursionDepth::Document(depth), || {
        let crds: Vec<_> = crds.into_iter().map(|crd| input::to_stored_form(crd.value)).collect();
        sync_file(release, path, &crds, policy)
    })
}

/// Compares the file at `path` with `crds`, and writes it if `policy` allows. Returns the warnings
/// about the written CRDs.
fn sync_file(
    release: Release,
    path: &Path,
    crds: &[Value],
    policy: &UpdatePolicy,
) -> Result<String, SnapshotError> {
    let valid = ValidCrds::new(release, crds)?;
    let new = &valid.crds;
    let path = &std::path::absolute(path).unwrap_or_else(|_| path.into());
    let displayed_path = path.display();
    let contents = file::read_file_if_present(path)
        .map_err(|error| SnapshotError::Read { path: path.clone(), error })?;
    let state = if contents.is_some() { "out of date" } else { "missing" };
    let contents = contents.unwrap_or_default();
    let old = file::parse_committed_crds(&contents)
        .map_err(|error| SnapshotError::InvalidFile { path: path.clone(), error })?;
    if old == *new {
        return Ok(String::new());
    }
    let comparison = Comparison::with_invalid_as_unproven(release, &old, new);
    valid.check_storage_lints(&old, &comparison)?;
    let mut changes = comparison.to_report();
    changes.is_from_serde = true;
    let changes = match policy {
        _ if comparison.changes().next().is_none() => String::new(),
        UpdatePolicy::Never { is_verbose: true } => format!("{changes:#}\n\n"),
        _ => format!("{changes}\n\n"),
    };
    let other_differences = describe_non_semantic_differences(&old, new, &comparison);
    let report = format!("{displayed_path} is {state}.\n\n{changes}{other_differences}");
    policy
        .check_write_allowed(comparison)
        .map_err(|error| SnapshotError::Stale { report: report.clone(), error })?;
    let text = file::extract_leading_comments(&contents) + &yaml::format_stream(crds);
    file::write_file_atomically(path, &text)
        .map_err(|error| SnapshotError::Write { path: path.clone(), error })?;
    eprintln!("{report}The file was written.");
    Ok(crds.iter().filter_map(describe_oversized_crd).collect())
}

fn describe_oversized_crd(crd: &Value) -> Option<String> {
    let mut lines = WrappedLines::default();
    let (name, oversized) = (get_crd_name(crd), find_oversized_apply(crd)?);
    lines.add_wrapped("", format_args!("warning: the CRD `{name}` is {oversized}"));
    Some(lines.0.join("\n") + "\n")
}

/// Describes the CRDs that differ without any change in `comparison`, for example only in a
/// description.
fn describe_non_semantic_differences(
    old: &CrdSet,
    new: &CrdSet,
    comparison: &Comparison,
) -> String {
    let unexplained =
        new.0.iter().filter(|(name, _)| comparison.changes().all(|(crd, _)| crd != *name));
    let differences = unexplained
        .filter_map(|(name, new)| Some((name, find_first_difference(old.0.get(name)?, new)?)));
    let describe = |(name, steps): (_, Vec<_>)| {
        let path = FieldPath::from_iter(steps.into_iter().rev());
        format!("{name}: no object is affected. The first difference is at `{path}`.\n\n")
    };
    differences.map(describe).collect()
}

/// Returns the path to the first difference between `old` and `new`, in reverse order.
fn find_first_difference(old: &Value, new: &Value) -> Option<Vec<PathStep>> {
    let (step, mut steps) = match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))).find_map(|key| {
                let steps = old
                    .get(key)
                    .zip(new.get(key))
                    .map_or(Some(Vec::new()), |(old, new)| find_first_difference(old, new))?;
                Some((PathStep::Field(key.clone()), steps))
            })?
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => (0..old.len())
            .find_map(|index| {
                Some((PathStep::Index(index), find_first_difference(&old[index], &new[index])?))
            })?,
        _ => return (old != new).then(Vec::new),
    };
    steps.push(step);
    Some(steps)
}
