//! The failures of `assert_crds`.

use super::update::UPDATE_VARIABLE;
use crate::diagnostics::violation::Violations;
use crate::release::Release;
use crate::upgrade::{LINE_WIDTH, WrappedLines};
use crate::yaml::read::YamlError;
use std::fmt::{self, Display, Formatter};
use std::io;
use std::path::PathBuf;

/// The reason that `assert_crds` fails.
#[derive(Debug)]
pub(super) enum SnapshotError {
    InvalidVariable { value: String },
    Unserializable(Violations),
    NoCrds,
    InvalidCrds { errors: Vec<CrdError> },
    Read { path: PathBuf, error: io::Error },
    Write { path: PathBuf, error: io::Error },
    InvalidFile { path: PathBuf, error: YamlError },
    Stale { report: String, error: UpdateError },
}

impl Display for SnapshotError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidVariable { value } => write!(
                f,
                "{UPDATE_VARIABLE} is `{value}`, but must be `1`, `breaking`, `verbose`, or a list \
                 of names from the report"
            ),
            Self::Unserializable(error) => write!(f, "a CRD cannot be sent to a server: {error}"),
            Self::NoCrds => write!(f, "`assert_crds` was given no CRD"),
            Self::InvalidCrds { errors } => f.write_str(
                &errors.iter().map(CrdError::to_string).collect::<Vec<_>>().join("\n\n"),
            ),
            Self::Read { path, error } => write!(f, "cannot read {}: {error}", path.display()),
            Self::Write { path, error } => write!(f, "cannot write {}: {error}", path.display()),
            Self::InvalidFile { path, error } => {
                let (path, YamlError { line, message }) = (path.display(), error);
                write!(
                    f,
                    "{path}:{line}: {message}\n{path} was not modified. Fix line {line}, or delete \
                     the file and rerun with `{UPDATE_VARIABLE}=1`."
                )
            }
            Self::Stale { report, error } => write!(f, "{report}{error}"),
        }
    }
}

/// A defect in the CRD named `name` that was passed to `assert_crds`.
#[derive(Debug)]
pub(super) enum CrdError {
    Rejected { name: String, release: Release, violations: Violations },
    MissingTypeMeta { name: String },
    Lints { name: String, lints: Violations },
    Duplicate { name: String },
}

impl Display for CrdError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rejected { name, release, violations } => {
                write!(f, "Kubernetes {release} rejects the CRD `{name}`: {violations}")
            }
            Self::MissingTypeMeta { name } => {
                write!(f, "kubectl requires `apiVersion` and `kind` in the CRD `{name}`")
            }
            Self::Lints { name, lints } => write!(f, "the CRD `{name}` has lints: {lints}"),
            Self::Duplicate { name } => write!(f, "the CRD `{name}` is given twice"),
        }
    }
}

/// The reason that `UPDATE_CRDS` does not allow writing a stale file.
#[derive(Debug)]
pub(super) enum UpdateError {
    NotRequested,
    BreakingChanges {
        /// The causes that still fail, if `UPDATE_CRDS` accepted other causes.
        unaccepted_names: Option<Vec<String>>,
        all_names: Vec<String>,
    },
}

impl Display for UpdateError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotRequested => {
                write!(
                    f,
                    "To write the file, run `{UPDATE_VARIABLE}=1 cargo test`. Then commit it."
                )
            }
            Self::BreakingChanges { unaccepted_names, all_names } => {
                let mut lines = WrappedLines::default();
                if let Some(names) = unaccepted_names {
                    lines.add_wrapped("", format_args!("Not accepted: {}", names.join(", ")));
                }
                lines.add_wrapped(
                    "",
                    format_args!(
                        "The file was not written. `{UPDATE_VARIABLE}=verbose` lists every change. \
                         To accept these, run:"
                    ),
                );
                write!(f, "{}\n{}", lines.0.join("\n"), format_accepting_command(all_names))
            }
        }
    }
}

/// Formats the shell command that accepts `names`, with one name per line if it is long.
fn format_accepting_command(names: &[String]) -> String {
    let format =
        |list: &str| format!("  {UPDATE_VARIABLE}='{}' cargo test", list.replace('\'', r"'\''"));
    let single_line = format(&names.join(","));
    if single_line.len() <= LINE_WIDTH {
        return single_line;
    }
    format(&format!("\n    {}\n  ", names.join(",\n    ")))
}
