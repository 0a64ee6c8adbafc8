//! Follows stored objects through the other versions of a CRD that has no conversion webhook.
//!
//! The server then changes only `apiVersion`. It defaults a read by the version that the object is
//! stored in, and prunes it by the requested version, which does not validate it.

use super::candidate::{CandidateChange, CandidateKind, ChildChange};
use super::cause::Cause;
use super::change::{Change, ChangeKind};
use super::compared_crd::{ComparedCrd, ComparedVersion};
use super::messages;
use super::schemas::SchemaComparer;
use crate::diagnostics::field_pattern::FieldPattern;
use crate::release::Release;
use crate::solver::formula::ConstraintSource;
use crate::solver::{SchemaNode, ServedVersion, SolverCrd, StepBudget};
use std::cell::LazyCell;
use std::collections::HashSet;

pub(super) struct VersionComparison<'a> {
    pub old: &'a ComparedCrd,
    pub new: &'a ComparedCrd,
    pub release: Release,
    pub budget: &'a StepBudget,
}

/// A version of the new CRD that receives the objects of another version.
#[derive(Clone, Copy)]
struct TargetVersion<'a> {
    version: ComparedVersion<'a>,
    /// Whether `version` prunes those objects and did not under the old CRD.
    checks_pruning: bool,
    /// Whether the old CRD already served `version`, so that the constraints that those objects
    /// already violated are not reported.
    was_served: bool,
}

impl<'a> VersionComparison<'a> {
    /// Returns the changes between different versions, except those in `known_changes`, which were
    /// found within one version.
    pub fn compare_all_versions(&self, known_changes: &[Change]) -> Vec<Change> {
        let mut changes = Vec::new();
        for source in self.old.iter_versions().filter(|source| source.is_served || source.is_stored)
        {
            let stored_in = match (source.is_stored, self.old.has_webhook()) {
                (true, _) => source,
                (false, false) => self.old.get_storage_version(),
                // The old webhook converted these objects, so only new writes are affected.
                (false, true) => self.new.get_storage_version(),
            };
            let targets = self.new.iter_versions();
            let targets =
                targets.filter_map(|target| self.select_target(source, stored_in, target));
            changes.extend(self.compare_stored_objects(source, stored_in, targets));
        }
        let known: HashSet<_> = known_changes
            .iter()
            .map(|change| (change.kind, Some(&change.version), &change.path, &change.subject))
            .collect();
        changes.retain(|change| {
            let version = change.other_version.as_ref();
            !known.contains(&(change.kind, version, &change.path, &change.subject))
        });
        changes.extend(self.collect_missing_field_notes());
        changes
    }

    /// Compares each version of a CRD that has no predecessor with its later versions.
    #[cfg_attr(not(feature = "yaml"), expect(dead_code, reason = "only `Comparison` calls it"))]
    pub fn compare_with_later_versions(&self) -> Vec<Change> {
        let list_versions =
            || self.new.iter_versions().filter(|one| one.is_served || one.is_storage);
        let follow = |source: ComparedVersion<'a>| {
            let later = list_versions()
                .filter(|target| target.get_release_order() > source.get_release_order());
            let targets = later.map(|version| TargetVersion {
                version,
                checks_pruning: true,
                was_served: false,
            });
            self.compare_stored_objects(source, source, targets)
        };
        list_versions().filter(|_| !self.new.has_webhook()).flat_map(follow).collect()
    }

    /// Returns the checks to run on `target` for the objects of `source` that are stored in
    /// `stored_in`, or `None` if the new CRD cannot change how `target` treats them.
    fn select_target(
        &self,
        source: ComparedVersion,
        stored_in: ComparedVersion,
        target: ComparedVersion<'a>,
    ) -> Option<TargetVersion<'a>> {
        // The removal of `source` is a failing change already.
        self.new.find_version(source.api.name)?;
        if target.api.name == source.api.name {
            // A version that is no longer served still decodes the objects that are stored in it.
            let unserved = ComparedVersion { is_served: false, ..target };
            let target =
                TargetVersion { version: unserved, checks_pruning: true, was_served: false };
            return (!source.is_served).then_some(target);
        }
        let previous = self.old.find_version(target.api.name).filter(|_| !self.old.has_webhook());
        let was_served = previous.is_some_and(|previous| previous.is_served);
        let checks_pruning = target.is_served && !was_served
            || target.is_storage && !previous.is_some_and(|previous| previous.is_storage);
        let are_equal = |left: ComparedVersion, right: Option<ComparedVersion>| {
            right.is_some_and(|right| left.api.root.schema == right.api.root.schema)
        };
        let new_stored_in = self.new.find_version(stored_in.api.name);
        let is_unchanged = || are_equal(target, previous) && are_equal(stored_in, new_stored_in);
        let is_covered = || are_equal(source, previous) && are_equal(target, new_stored_in);
        let is_affected = checks_pruning || target.is_served && !is_unchanged() && !is_covered();
        (is_affected && !self.new.has_webhook()).then_some(TargetVersion {
            version: target,
            checks_pruning,
            was_served,
        })
    }

    /// Returns the changes that `targets` make for objects of `source` that are stored in
    /// `stored_in`.
    fn compare_stored_objects(
        &self,
        source: ComparedVersion<'a>,
        stored_in: ComparedVersion<'a>,
        targets: impl Iterator<Item = TargetVersion<'a>>,
    ) -> Vec<Change> {
        let [old_view, new_view] = [self.old, self.new]
            .map(|crd| LazyCell::new(|| crd.build_read_view(stored_in.api.name)));
        let comparer = LazyCell::new(|| SchemaComparer::new(self.release, self.budget));
        let mut changes = Vec::new();
        for target in targets {
            let name = target.version.api.name;
            let old_violations: HashSet<_> = match target.was_served {
                true => comparer.find_candidates(source.api, get_version(&old_view, name)),
                false => Vec::new(),
            }
            .iter()
            .map(identify_candidate)
            .collect();
            let is_relevant = |candidate: &CandidateChange| {
                let (may_prune, may_reject) = classify_effect(candidate);
                let path = match candidate.kind {
                    CandidateKind::Child(..) if may_prune => candidate.to_field_pattern(),
                    _ => candidate.position.to_path(),
                };
                let was_kept =
                    self.old.has_webhook() || stored_in.api.root.resolve_path(&path).is_some();
                let is_new_violation = || !old_violations.contains(&identify_candidate(candidate));
                was_kept
                    && (may_prune && target.checks_pruning
                        || may_reject && target.version.is_served && is_new_violation())
            };
            let found =
                comparer.compare_reads(source.api, get_version(&new_view, name), is_relevant);
            changes.extend(found.into_iter().filter_map(|change| {
                let is_reported = match change.kind {
                    ChangeKind::Refused => target.version.is_served && change.previous.is_none(),
                    ChangeKind::Pruned => target.checks_pruning,
                    _ => true,
                };
                is_reported.then(|| attach_versions(change, source, target.version))
            }));
        }
        changes
    }

    /// Returns a note for each new field that another version lacks.
    fn collect_missing_field_notes(&self) -> Vec<Change> {
        let list_versions =
            || self.new.iter_versions().filter(|one| one.is_served || one.is_storage);
        let is_new = |field: &FieldPattern| {
            self.old.iter_versions().all(|old| old.api.root.resolve_path(field).is_none())
        };
        let mut notes = Vec::new();
        for source in list_versions().filter(|_| !self.new.has_webhook()) {
            for target in list_versions().filter(|other| other.api.root != source.api.root) {
                let (mut fields, name) = (Vec::new(), target.api.name);
                let root_path = FieldPattern::default();
                collect_missing_fields(source.api.root, target.api.root, &root_path, &mut fields);
                let message = match target.is_storage {
                    true => format!(
                        "the storage version {name} lacks this new field, so it is never stored"
                    ),
                    false => {
                        format!("{name} lacks this new field, so its clients erase it on update")
                    }
                };
                notes.extend(fields.into_iter().filter(is_new).map(|field| {
                    let mut note = Change::new(ChangeKind::Note, field, &message);
                    note.other_version = Some(name.into());
                    note.with_version(source.api)
                }));
            }
        }
        notes
    }
}

impl ComparedVersion<'_> {
    /// Returns a key that orders versions as they are released: `v1alpha1`, `v1beta1`, `v1`, `v2`.
    /// Other names follow in the order of `spec.versions`.
    fn get_release_order(self) -> impl Ord {
        (parse_version_name(self.api.name).unwrap_or([u64::MAX; 3]), self.api.index)
    }
}

/// Parses a name such as `v1beta2` to its major number, its stability and its minor number.
fn parse_version_name(name: &str) -> Option<[u64; 3]> {
    let name = name.strip_prefix('v')?;
    let ((major, minor), stability) = match (name.split_once("alpha"), name.split_once("beta")) {
        (Some(numbers), _) => (numbers, 0),
        (_, Some(numbers)) => (numbers, 1),
        _ => ((name, "0"), 2),
    };
    Some([major.parse().ok()?, stability, minor.parse().ok()?])
}

fn get_version<'v>(view: &'v SolverCrd, name: &str) -> ServedVersion<'v> {
    let version = view.iter_served_versions().find(|version| version.name == name);
    version.expect("a view serves every version of its CRD")
}

/// Returns whether `candidate` may prune a stored object, and whether it may reject one.
fn classify_effect(candidate: &CandidateChange) -> (bool, bool) {
    match candidate.kind {
        CandidateKind::Constraint(ConstraintSource::Rule(rule)) => (false, rule.runs_on_create()),
        CandidateKind::Constraint(_) | CandidateKind::Child(_, ChildChange::InvalidDefault) => {
            (false, true)
        }
        CandidateKind::Child(_, ChildChange::Pruned) => (true, false),
        CandidateKind::Child(_, ChildChange::NullNotStored) => (true, true),
        CandidateKind::Child(_, ChildChange::DefaultChanged | ChildChange::NullRejected) => {
            (false, false)
        }
    }
}

/// Returns a key that is equal for the same candidate in two comparisons.
fn identify_candidate(candidate: &CandidateChange) -> (FieldPattern, String) {
    let detail = match &candidate.kind {
        CandidateKind::Constraint(ConstraintSource::Rule(rule)) => rule.source.rule.clone(),
        CandidateKind::Constraint(source) => messages::get_keyword_name(*source).into(),
        CandidateKind::Child(_, child_change) => format!("{child_change:?}"),
    };
    (candidate.to_field_pattern(), detail)
}

/// Adds both versions to `change`, which was found between the schemas of `source` and `target`.
fn attach_versions(mut change: Change, source: ComparedVersion, target: ComparedVersion) -> Change {
    let (from, to) = (source.api.name, target.api.name);
    if from == to {
        let message = format!("objects are still stored as {from}, in which {}", change.message);
        return change.with_message(message).with_version(source.api);
    }
    let origin = if source.is_stored { "stored" } else { "written" };
    let route = match target.is_storage && change.kind == ChangeKind::Pruned {
        true => "rewritten as",
        false => "read through",
    };
    let advice = match (change.kind, &change.cause) {
        (ChangeKind::Pruned, _) => format!("Declare it in {to} too"),
        (_, Cause::Required) => format!("Make it optional in {to}, give it a default in {from}"),
        _ => format!("Accept these values in {to} too"),
    };
    let is_field_missing = change.kind == ChangeKind::Pruned && change.cause == Cause::Individual;
    let difference =
        if is_field_missing { format!("{to} lacks it") } else { change.message.clone() };
    let message = format!("{difference} ({origin} as {from}, {route} {to})");
    change.other_version = Some(to.into());
    change
        .with_message(message)
        .with_advice(format_args!("{advice}, or add a conversion webhook."))
        .with_version(source.api)
}

/// Collects the outermost fields below `path` that `source` declares and `target` prunes.
fn collect_missing_fields(
    source: SchemaNode,
    target: SchemaNode,
    path: &FieldPattern,
    fields: &mut Vec<FieldPattern>,
) {
    for (segment, child) in source.iter_children() {
        match (target.get_child(&segment), path.join(segment)) {
            (Some(target), path) => collect_missing_fields(child, target, &path, fields),
            (None, path) => fields.push(path),
        }
    }
}
