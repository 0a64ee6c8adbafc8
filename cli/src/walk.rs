//! Finds the manifests in a directory, and skips the files that are not meant for kubectl.

use crate::output::format_count;
use anyhow::{Context, Result, anyhow};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{DirEntry, WalkBuilder};
use serde::Serialize;
use serde_json::Value;
use std::collections::{BTreeMap, HashSet};
use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, mpsc};
use std::{env, fs, iter};

const KUSTOMIZATION_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

#[derive(clap::Args)]
pub struct WalkArguments {
    /// Skip the paths in directories that match this .gitignore pattern; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
}

/// The reason that a file or a directory is not read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SkipReason {
    Excluded,
    Hidden,
    Ignored,
    HelmTemplate,
    KustomizePatch,
}

/// The number of skipped paths for each reason. A skipped directory counts as one.
#[derive(Default, Serialize)]
pub struct SkippedPaths(BTreeMap<SkipReason, usize>);

impl SkippedPaths {
    pub fn add_path(&mut self, reason: SkipReason) {
        *self.0.entry(reason).or_default() += 1;
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Display for SkippedPaths {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let counts = self.0.iter().map(|(reason, &count)| match reason {
            SkipReason::Excluded => format_count(count, "excluded path"),
            SkipReason::Hidden => format_count(count, "hidden path"),
            SkipReason::Ignored => format_count(count, "path") + " in .gitignore",
            SkipReason::HelmTemplate => format_count(count, "Helm template"),
            SkipReason::KustomizePatch => format_count(count, "kustomize patch file"),
        });
        f.write_str(&counts.collect::<Vec<_>>().join(", "))
    }
}

pub enum WalkEntry {
    File(PathBuf),
    Skipped(SkipReason),
}

/// Walks directories with one set of exclusions.
pub struct DirectoryWalker {
    exclusions: Gitignore,
    /// The canonical paths of the files that a kustomization lists as patches.
    patches: HashSet<PathBuf>,
}

impl DirectoryWalker {
    /// Creates a walker for `directories`. It searches them for kustomizations first, because a
    /// patch may precede the kustomization that lists it.
    pub fn new(directories: &[&Path], arguments: &WalkArguments) -> Result<Self> {
        let mut exclusions = GitignoreBuilder::new(".");
        for glob in &arguments.exclude {
            let added =
                exclusions.allow_unclosed_class(false).add_line(None, glob.trim_prefix("./"));
            added.context("invalid --exclude")?;
        }
        let mut patches = HashSet::new();
        for directory in directories {
            let nested = configure_filters(directory).build().flatten().map(DirEntry::into_path);
            let nested = nested.filter(|path| {
                path.file_name()
                    .is_some_and(|name| KUSTOMIZATION_NAMES.iter().any(|it| name == *it))
            });
            let absolute = directory.canonicalize().unwrap_or_default();
            let enclosing = (absolute.ancestors().skip(1))
                .flat_map(|ancestor| KUSTOMIZATION_NAMES.map(|name| ancestor.join(name)));
            patches.extend(nested.chain(enclosing).flat_map(|path| list_patches(&path)));
        }
        Ok(DirectoryWalker { exclusions: exclusions.build()?, patches })
    }

    /// Returns the YAML and JSON files under `root`, sorted by name within a directory.
    pub fn walk_directory(&self, root: &Path) -> impl Iterator<Item = Result<WalkEntry>> {
        // The crate's own filters do not report what they skip, so they run in `filter_entry`.
        let matcher = Mutex::new(configure_filters(root).build_matchers().remove(0));
        let (exclusions, owned_root) = (self.exclusions.clone(), root.to_owned());
        let (sender, skipped) = mpsc::channel();
        let is_included = move |entry: &DirEntry| {
            let is_directory = entry.file_type().is_some_and(|type_| type_.is_dir());
            if !is_directory && !is_manifest_file(entry) {
                return false;
            }
            let relative_path = entry.path().strip_prefix(&owned_root).unwrap_or(entry.path());
            let is_excluded = |path| exclusions.matched(path, is_directory).is_ignore();
            let reason = if is_excluded(relative_path) || is_excluded(entry.path()) {
                SkipReason::Excluded
            } else if entry.file_name().as_encoded_bytes().starts_with(b".") {
                SkipReason::Hidden
            } else if matcher.lock().unwrap().matched(relative_path, is_directory).is_ignore() {
                SkipReason::Ignored
            } else {
                return true;
            };
            _ = sender.send(reason);
            false
        };
        let mut entries = WalkBuilder::new(root)
            .standard_filters(false)
            // Within a directory, this equals sorting by file name, and is faster.
            .sort_by_file_path(|left, right| left.as_os_str().cmp(right.as_os_str()))
            .filter_entry(is_included)
            .build()
            .filter(|entry| {
                entry.as_ref().map_or(true, |entry| entry.depth() > 0 && is_manifest_file(entry))
            });
        let working_directory = env::current_dir().unwrap_or_default();
        let take_skipped = move || skipped.try_recv().ok().map(WalkEntry::Skipped).map(Ok);
        iter::from_fn(move || {
            let classify = |entry: Result<DirEntry, ignore::Error>| match entry {
                Ok(entry) => Ok(self.classify_file(entry.into_path(), &working_directory)),
                Err(error) => Err(anyhow!("cannot read {error}")),
            };
            take_skipped().or_else(|| entries.next().map(classify)).or_else(&take_skipped)
        })
    }

    fn classify_file(&self, path: PathBuf, working_directory: &Path) -> WalkEntry {
        let is_patch = !self.patches.is_empty()
            && path.canonicalize().is_ok_and(|path| self.patches.contains(&path));
        if is_patch {
            WalkEntry::Skipped(SkipReason::KustomizePatch)
        } else if is_helm_template(&working_directory.join(&path)) {
            WalkEntry::Skipped(SkipReason::HelmTemplate)
        } else {
            WalkEntry::File(path)
        }
    }
}

/// Returns a builder that skips hidden paths and those in `.gitignore` files. It disregards the
/// user's own git configuration, so that every machine reads the same files.
fn configure_filters(root: &Path) -> WalkBuilder {
    // Outside a repository, the `.gitignore` of an enclosing directory is unrelated.
    let is_in_repository = root
        .canonicalize()
        .is_ok_and(|root| root.ancestors().any(|ancestor| ancestor.join(".git").exists()));
    let mut builder = WalkBuilder::new(root);
    builder.ignore(false).git_global(false).git_exclude(false);
    builder.require_git(is_in_repository).parents(is_in_repository);
    builder
}

/// Whether `entry` is a file, or a link to one, with a YAML or JSON extension.
fn is_manifest_file(entry: &DirEntry) -> bool {
    let has_extension = entry.path().extension().is_some_and(|extension| {
        ["yaml", "yml", "json"].iter().any(|supported| extension.eq_ignore_ascii_case(supported))
    });
    has_extension
        && (entry.file_type().is_some_and(|type_| type_.is_file())
            || entry.path_is_symlink() && !entry.path().is_dir())
}

/// Whether the absolute `path` is under the `templates` directory of a Helm chart, and contains
/// `{{`.
fn is_helm_template(path: &Path) -> bool {
    let is_templates_directory = |directory: &Path| {
        directory.ends_with("templates") && directory.with_file_name("Chart.yaml").is_file()
    };
    path.ancestors().any(is_templates_directory)
        && read_regular_file(path)
            .is_some_and(|bytes| bytes.array_windows().any(|pair| pair == b"{{"))
}

/// Returns the canonical paths of the patch files that the kustomization at `path` lists. If it
/// cannot be read, the command reports that when it reaches the file.
fn list_patches(path: &Path) -> Vec<PathBuf> {
    let documents =
        read_regular_file(path).and_then(|bytes| structural_schema_check::from_yaml(bytes).ok());
    let kustomization = documents.into_iter().flatten().next().unwrap_or(Value::Null);
    ["patches", "patchesStrategicMerge", "patchesJson6902"]
        .iter()
        .flat_map(|key| kustomization[key].as_array().into_iter().flatten())
        .filter_map(|patch| patch.as_str().or(patch["path"].as_str()))
        .filter_map(|patch| path.parent()?.join(patch).canonicalize().ok())
        .collect()
}

/// Reads `path`, unless it is a pipe or a device, or exceeds the size limit of a file.
fn read_regular_file(path: &Path) -> Option<Vec<u8>> {
    let metadata = path.metadata().ok()?;
    let limit = structural_schema_check::manifests::MAX_FILE_BYTES as u64;
    (metadata.is_file() && metadata.len() <= limit).then(|| fs::read(path).ok())?
}
