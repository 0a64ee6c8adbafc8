//! Resolves the command-line paths to file contents.

use crate::walk::{DirectoryWalker, SkipReason, SkippedPaths, WalkArguments, WalkEntry};
use crate::{CommandOutcome, output};
use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;
use std::borrow::Cow;
use std::collections::hash_map::{Entry, HashMap};
use std::fmt::{self, Display, Formatter};
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use structural_schema_check::YamlError;
use structural_schema_check::manifests::{self, FoundCrd, MAX_FILE_BYTES};

/// The inputs of a command. They can be read several times, and only pipes are buffered in memory.
pub struct Inputs {
    inputs: Vec<Input>,
    walker: DirectoryWalker,
}

enum Input {
    File(PathBuf),
    Directory(PathBuf),
    /// Standard input or a pipe, which can be read only once.
    Stream {
        name: String,
        bytes: Vec<u8>,
    },
}

pub struct FileContents<'a> {
    pub name: String,
    pub bytes: Cow<'a, [u8]>,
}

/// A discovered file, which may not have been read yet.
pub enum FileSource<'a> {
    File { path: PathBuf, size: u64 },
    Loaded(FileContents<'a>),
}

pub enum InputEntry<'a> {
    Source(Result<FileSource<'a>>),
    Skipped(SkipReason),
}

impl<'a> FileSource<'a> {
    fn from_path(path: PathBuf) -> Self {
        // If `metadata` fails, reading the file reports the error.
        FileSource::File { size: path.metadata().map_or(0, |metadata| metadata.len()), path }
    }

    pub fn get_size(&self) -> u64 {
        match self {
            FileSource::File { size, .. } => *size,
            FileSource::Loaded(contents) => contents.bytes.len() as u64,
        }
    }

    pub fn read_contents(self) -> Result<FileContents<'a>> {
        match self {
            FileSource::File { path, size } => Ok(FileContents {
                name: path.display().to_string(),
                bytes: read_file(&path, size)?.into(),
            }),
            FileSource::Loaded(contents) => Ok(contents),
        }
    }
}

impl Inputs {
    pub fn with_walk_arguments(paths: &[PathBuf], arguments: &WalkArguments) -> Result<Self> {
        let input = |path: &PathBuf| {
            Ok(if path == "-" {
                Input::Stream {
                    name: "<stdin>".into(),
                    bytes: read_bytes_with_limit(io::stdin(), 0)
                        .context("cannot read standard input")?,
                }
            } else if path
                .metadata()
                .is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
            {
                Input::Stream { name: path.display().to_string(), bytes: read_file(path, 0)? }
            } else if path.is_dir() {
                Input::Directory(path.clone())
            } else {
                Input::File(path.clone())
            })
        };
        let directories: Vec<_> = paths
            .iter()
            .map(PathBuf::as_path)
            .filter(|path| *path != "-" && path.is_dir())
            .collect();
        let walker = DirectoryWalker::new(&directories, arguments)?;
        Ok(Inputs { inputs: paths.iter().map(input).collect::<Result<_>>()?, walker })
    }

    /// Returns the files in argument order, sorted by name within a directory.
    pub fn iter_entries(&self) -> impl Iterator<Item = InputEntry<'_>> {
        self.inputs.iter().flat_map(|input| -> Box<dyn Iterator<Item = _>> {
            let source = match input {
                Input::Directory(path) => {
                    return Box::new(self.walker.walk_directory(path).map(|entry| match entry {
                        Ok(WalkEntry::File(path)) => {
                            InputEntry::Source(Ok(FileSource::from_path(path)))
                        }
                        Ok(WalkEntry::Skipped(reason)) => InputEntry::Skipped(reason),
                        Err(error) => InputEntry::Source(Err(error)),
                    }));
                }
                Input::File(path) => Ok(FileSource::from_path(path.clone())),
                // The upstream command probably failed, which must not be reported as success.
                Input::Stream { name, bytes } if bytes.is_empty() => {
                    Err(anyhow!("{name} is empty"))
                }
                Input::Stream { name, bytes } => {
                    Ok(FileSource::Loaded(FileContents { name: name.clone(), bytes: bytes.into() }))
                }
            };
            Box::new(std::iter::once(InputEntry::Source(source)))
        })
    }

    /// Calls `visit` once for each distinct CRD. Fails if there is no CRD.
    ///
    /// It prints the error for an invalid file or CRD, and continues with the next.
    pub fn for_each_crd(
        &self,
        mut visit: impl FnMut(Value) -> Result<()>,
    ) -> Result<CommandOutcome> {
        let (mut outcome, mut first_by_name, hasher) =
            (CommandOutcome::Passed, HashMap::new(), RandomState::new());
        let mut visit_once = |crd: Value, location: &str| {
            let (name, hash) = (crd["metadata"]["name"].to_string(), hasher.hash_one(&crd["spec"]));
            match first_by_name.entry(name) {
                Entry::Vacant(entry) => {
                    entry.insert((hash, location.to_owned()));
                    visit(crd)
                }
                Entry::Occupied(entry) if entry.get().0 == hash => Ok(()),
                Entry::Occupied(entry) => bail!(
                    "two different CRDs are named {}; the other is at {}. Skip one with --exclude",
                    entry.key(),
                    entry.get().1
                ),
            }
        };
        let mut handle_error = |error: anyhow::Error| {
            outcome = CommandOutcome::Incomplete;
            if output::is_closed_pipe(&error) {
                return Err(error);
            }
            output::print_error(&error);
            Ok(())
        };
        let mut skipped_paths = SkippedPaths::default();
        for entry in self.iter_entries() {
            let source = match entry {
                InputEntry::Source(source) => source,
                InputEntry::Skipped(reason) => {
                    skipped_paths.add_path(reason);
                    continue;
                }
            };
            match source
                .and_then(FileSource::read_contents)
                .and_then(|file| Ok((parse_crds(&file)?, file.name)))
            {
                Ok((crds, name)) => {
                    crds.into_iter().try_for_each(|FoundCrd { line, crd, warnings, .. }| {
                        warnings.iter().for_each(|warning| {
                            output::print_warning(&format_yaml_error(&name, warning))
                        });
                        let location = format!("{name}:{line}");
                        visit_once(crd, &location).context(location).or_else(&mut handle_error)
                    })?
                }
                Err(error) => handle_error(error)?,
            }
        }
        if !skipped_paths.is_empty() {
            output::print_note(&format!("skipped {skipped_paths} in {self}"));
        }
        ensure!(
            !first_by_name.is_empty() || outcome == CommandOutcome::Incomplete,
            "found no CustomResourceDefinition in {self}"
        );
        Ok(outcome)
    }
}

fn parse_crds(file: &FileContents) -> Result<Vec<FoundCrd>> {
    manifests::find_crds(&file.bytes)
        .map_err(|error| anyhow!(format_yaml_error(&file.name, &error)))
}

fn format_yaml_error(file: &str, error: &YamlError) -> String {
    format!("{file}:{}: {}", error.line, error.message)
}

impl Display for Inputs {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let names = self.inputs.iter().map(|input| match input {
            Input::File(path) | Input::Directory(path) => path.to_string_lossy(),
            Input::Stream { name, .. } => name.into(),
        });
        f.write_str(&names.collect::<Vec<_>>().join(", "))
    }
}

fn read_file(path: &Path, expected_bytes: u64) -> Result<Vec<u8>> {
    let bytes = File::open(path).and_then(|file| read_bytes_with_limit(file, expected_bytes));
    bytes.with_context(|| format!("cannot read {}", path.display()))
}

/// Reads at most `MAX_FILE_BYTES + 1` bytes from `source`, enough for the library to reject an
/// oversized file.
fn read_bytes_with_limit(source: impl Read, expected_bytes: u64) -> io::Result<Vec<u8>> {
    let limit = MAX_FILE_BYTES as u64 + 1;
    let mut bytes = Vec::with_capacity(expected_bytes.min(limit) as usize);
    source.take(limit).read_to_end(&mut bytes).map(|_| bytes)
}
