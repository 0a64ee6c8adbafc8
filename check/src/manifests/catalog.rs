//! Collects the CRDs in a set of files, and checks custom objects against them.

use super::file::{File, Part};
use super::object_checks::{
    check_applied_object, check_client_side_apply, check_stored_object, remove_nulls_like_kubectl,
};
use super::report::{Finding, ObjectReport, Report, Severity};
use super::{CRD_GROUP, CRD_KIND, GroupKind, get_group, is_crd};
use crate::diagnostics::path::Location;
use crate::diagnostics::violation::{QuotedString, Reason, format_suggestion};
use crate::lints::pipeline::{CrdCheckResults, validate_and_lint_crd};
use crate::release::Release;
use crate::server::checker::Checker;
use crate::yaml::read::{RawDocument, YamlDocument, YamlNode};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

/// The origin of the custom objects, which determines how they are validated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Objects {
    /// Manifests for `kubectl apply`. Each is validated as a create with strict field validation.
    Applied,
    /// The output of `kubectl get`. The status is validated too, as in [`Checker::stored`]. Without
    /// a conversion webhook, each object is also validated in every other served version.
    Stored,
}

/// Checks files in two passes, so that an object may precede its CRD and no file has to stay in
/// memory.
///
/// Pass every file to [`add_crds`](Self::add_crds), and then every file to
/// [`check_objects`](Self::check_objects). Together they report each finding once.
///
/// To use several threads, split each [`File`] into parts. [`check_crds`](Self::check_crds) and
/// [`check_part`](Self::check_part) do the work of the two passes through a shared reference.
#[derive(Debug)]
pub struct Catalog {
    release: Release,
    objects: Objects,
    denies_missing_crds: bool,
    /// The distinct CRDs of each kind, by group and then by kind.
    kinds: BTreeMap<String, BTreeMap<String, Vec<CatalogCrd>>>,
    /// The first CRD of each `metadata.name`.
    origins_by_name: HashMap<String, CrdOrigin>,
    /// The hashes of the documents that contain only CRDs, which the second pass skips.
    crd_document_hashes: HashSet<u64>,
    hasher: RandomState,
}

#[derive(Debug)]
struct CatalogCrd {
    /// The compiled CRD, or `None` if the CRD is invalid.
    checker: Option<Checker>,
    origin: CrdOrigin,
}

#[derive(Clone, Debug)]
struct CrdOrigin {
    file_name: Option<String>,
    line: usize,
    /// The hash of the CRD's `spec`. CRDs that differ only in metadata or formatting are equal.
    spec_hash: u64,
}

/// The checked CRDs of a [`Part`], to pass to [`insert_crds`](Catalog::insert_crds) of the same
/// catalog.
#[derive(Debug, Default)]
#[must_use]
pub struct CheckedCrds {
    report: Report,
    crd_document_hashes: Vec<u64>,
    kinds: Vec<PendingKind>,
}

impl CheckedCrds {
    /// Sets the name of the file that contains these CRDs, for the warning about a conflicting CRD.
    pub fn with_file_name(mut self, file_name: &str) -> Self {
        for pending in &mut self.kinds {
            pending.crd.origin.file_name = Some(file_name.to_owned());
        }
        self
    }
}

#[derive(Debug)]
struct PendingKind {
    group: String,
    kind: String,
    crd: CatalogCrd,
    /// The warning for a conflict with another CRD. Its message is known only on insertion.
    conflict_warning: Finding,
    /// The index of `conflict_warning` among the part's findings, which matters if they are on the
    /// same line.
    finding_index: usize,
}

impl Catalog {
    /// Creates an empty catalog that validates `objects` on `release`.
    pub fn new(release: Release, objects: Objects) -> Self {
        let kinds = BTreeMap::from([(CRD_GROUP.to_owned(), BTreeMap::new())]);
        Catalog {
            release,
            objects,
            denies_missing_crds: false,
            kinds,
            origins_by_name: HashMap::new(),
            crd_document_hashes: HashSet::new(),
            hasher: RandomState::new(),
        }
    }

    /// Makes a custom object without a CRD an error. Objects of built-in kinds are still skipped.
    pub fn deny_missing_crds(&mut self) {
        self.denies_missing_crds = true;
    }

    /// Validates the CRDs in the YAML or JSON `file`, and adds them to the catalog. Their lints are
    /// warnings.
    pub fn add_crds(&mut self, file: &[u8]) -> Report {
        Report::from_parts(
            File::new(file).parts().map(|part| self.insert_crds(self.check_crds(&part))),
        )
    }

    /// Validates the CRDs in `part`. This is the expensive step of [`add_crds`](Self::add_crds).
    pub fn check_crds(&self, part: &Part) -> CheckedCrds {
        let mut checked_crds = CheckedCrds::default();
        // Skips parse errors, which `check_part` reports.
        for raw_document in part
            .iter_documents()
            .flatten()
            .filter(|raw_document| raw_document.may_contain(CRD_KIND))
        {
            let Ok(document) = raw_document.parse_document() else { continue };
            if document.objects.iter().all(is_crd) {
                checked_crds.crd_document_hashes.push(self.hasher.hash_one(raw_document.text));
                add_warnings(&document, &mut checked_crds.report);
            }
            for crd in document.objects.iter().filter(|object| is_crd(object)) {
                checked_crds.report.counts.crds += 1;
                document.run_with_stack(|| {
                    let checker = self.check_crd(crd, &mut checked_crds.report.start_object(crd));
                    let finding_index = checked_crds.report.findings.len();
                    checked_crds.kinds.extend(self.build_pending_kind(crd, checker, finding_index));
                });
            }
        }
        checked_crds
    }

    fn build_pending_kind(
        &self,
        crd: &YamlNode,
        checker: Option<Checker>,
        finding_index: usize,
    ) -> Option<PendingKind> {
        let spec = crd.get_field("spec").filter(|spec| !spec.get_string("group").is_empty())?;
        let spec_hash = self.hasher.hash_one(serde_json::to_vec(spec).ok()?);
        let origin = CrdOrigin { file_name: None, line: crd.line, spec_hash };
        let root = Default::default();
        Some(PendingKind {
            group: spec.get_string("group").into(),
            kind: spec.get_field("names").map_or("", |names| names.get_string("kind")).into(),
            crd: CatalogCrd { checker, origin },
            conflict_warning: Finding::from_object(crd, Severity::Warning, &root, None, ""),
            finding_index,
        })
    }

    /// Adds checked CRDs to the catalog. This is the cheap step of [`add_crds`](Self::add_crds).
    ///
    /// Different CRDs of one name or kind get a warning. A manifest must then be valid under one of
    /// the kind's CRDs, and a stored object under all.
    pub fn insert_crds(
        &mut self,
        CheckedCrds { mut report, crd_document_hashes, kinds }: CheckedCrds,
    ) -> Report {
        self.crd_document_hashes.extend(crd_document_hashes);
        let mut inserted_count = 0;
        for PendingKind { group, kind, crd, mut conflict_warning, finding_index } in kinds {
            let same_kind = self.kinds.entry(group).or_default().entry(kind).or_default();
            let is_different = |other: &&CrdOrigin| other.spec_hash != crd.origin.spec_hash;
            if !same_kind.iter().all(|other| is_different(&&other.origin)) {
                continue;
            }
            let same_name = self.origins_by_name.entry(conflict_warning.name.clone());
            let same_name = &*same_name.or_insert_with(|| crd.origin.clone());
            let first_of_kind = same_kind.first().map(|other| &other.origin);
            if let Some(other) = first_of_kind.or(Some(same_name)).filter(is_different) {
                conflict_warning.message = describe_conflict(other, self.objects);
                report.findings.insert(finding_index + inserted_count, conflict_warning);
                inserted_count += 1;
            }
            same_kind.push(crd);
        }
        report.into_sorted()
    }

    fn check_crd(&self, crd: &YamlNode, report: &mut ObjectReport) -> Option<Checker> {
        let without_nulls = remove_nulls_like_kubectl(crd, self.release);
        let CrdCheckResults { unknown_fields, checker, lints } =
            validate_and_lint_crd(without_nulls.as_ref().unwrap_or(crd), self.release);
        report.add_unknown_fields(unknown_fields, "");
        let checker = checker
            .map_err(|violations| report.add_violations(Severity::Error, violations))
            .ok()?;
        report.add_lints(lints);
        if self.objects == Objects::Applied {
            check_client_side_apply(crd, report);
        }
        Some(checker)
    }

    /// Validates the custom objects in the YAML or JSON `file`, and reports parse errors.
    ///
    /// An unknown kind or version in the group of a known CRD is an error. Other documents are
    /// skipped.
    pub fn check_objects(&self, file: &[u8]) -> Report {
        Report::from_parts(File::new(file).parts().map(|part| self.check_part(&part)))
    }

    /// Runs [`check_objects`](Self::check_objects) on one `part` of a file.
    pub fn check_part(&self, part: &Part) -> Report {
        let mut report = Report::default();
        for raw_document in part.iter_documents() {
            let result = raw_document.and_then(|raw_document| {
                match self.is_crd_only_document(&raw_document) {
                    true => Ok(()),
                    false => raw_document
                        .parse_document()
                        .map(|document| self.check_document(&document, &mut report)),
                }
            });
            result.unwrap_or_else(|error| report.add_yaml_error(Severity::Error, error));
        }
        report.into_sorted()
    }

    fn is_crd_only_document(&self, raw_document: &RawDocument) -> bool {
        raw_document.may_contain(CRD_KIND)
            && self.crd_document_hashes.contains(&self.hasher.hash_one(raw_document.text))
    }

    fn check_document(&self, document: &YamlDocument, report: &mut Report) {
        let skipped_before = report.counts.skipped;
        for object in document.objects.iter().filter(|object| !is_crd(object)) {
            match document
                .run_with_stack(|| self.check_object(object, &mut report.start_object(object)))
            {
                ObjectOutcome::Checked => report.counts.objects += 1,
                ObjectOutcome::Skipped => report.add_skipped_object(object),
            }
        }
        // Omit YAML warnings if every object was skipped, because the file may belong to a tool
        // other than kubectl.
        if report.counts.skipped - skipped_before < document.objects.len() {
            add_warnings(document, report);
        }
    }

    fn check_object(&self, object: &YamlNode, report: &mut ObjectReport) -> ObjectOutcome {
        let (group, kind) = (get_group(object), object.get_string("kind"));
        let Some(kinds) = self.kinds.get(group) else {
            return self.check_unknown_group(object, report);
        };
        let Some(crds) = kinds.get(kind) else {
            let names =
                kinds.keys().map(String::as_str).chain((group == CRD_GROUP).then_some(CRD_KIND));
            let (reason, message) = match kind {
                "" => (Reason::Required, "this field is missing".to_owned()),
                _ => (
                    Reason::NotSupported,
                    format!(
                        "the group `{group}` has no kind {}{}",
                        QuotedString(kind),
                        format_suggestion(kind, names)
                    ),
                ),
            };
            report.add_finding(Severity::Error, &"kind".to_field_path(), Some(reason), message);
            return ObjectOutcome::Checked;
        };
        // If the kind has several CRDs, report the findings of the one that decides the outcome.
        let mut selected: Option<(usize, Vec<Finding>)> = None;
        for checker in crds.iter().rev().filter_map(|crd| crd.checker.as_ref()) {
            let findings = self.collect_findings(checker, object);
            let error_count =
                findings.iter().filter(|finding| finding.severity == Severity::Error).count();
            if selected.as_ref().is_none_or(|(selected_count, _)| match self.objects {
                Objects::Applied => error_count < *selected_count,
                Objects::Stored => error_count > *selected_count,
            }) {
                selected = Some((error_count, findings));
            }
            if error_count == 0 && self.objects == Objects::Applied {
                break;
            }
        }
        let Some((error_count, findings)) = selected else { return ObjectOutcome::Skipped };
        // A manifest that the valid CRDs reject may be meant for an invalid one.
        let has_invalid_crd = crds.iter().any(|crd| crd.checker.is_none());
        if error_count > 0 && has_invalid_crd && self.objects == Objects::Applied {
            return ObjectOutcome::Skipped;
        }
        report.add_findings(findings);
        ObjectOutcome::Checked
    }

    fn collect_findings(&self, checker: &Checker, object: &YamlNode) -> Vec<Finding> {
        let check = match self.objects {
            Objects::Applied => check_applied_object,
            Objects::Stored => check_stored_object,
        };
        let mut report = Report::default();
        check(checker, object, &mut report.start_object(object));
        report.findings
    }

    /// Skips `object`. If its `kind` is known, reports an empty `apiVersion` as an error and a
    /// misspelled group as a warning. With `denies_missing_crds`, a custom kind is an error.
    fn check_unknown_group(&self, object: &YamlNode, report: &mut ObjectReport) -> ObjectOutcome {
        let (api_version, kind) = (object.get_string("apiVersion"), object.get_string("kind"));
        let has_kind = |(group, kinds): &(&String, &BTreeMap<_, _>)| {
            kinds.contains_key(kind) || *group == CRD_GROUP && kind == CRD_KIND
        };
        let groups: Vec<_> = self.kinds.iter().filter(has_kind).map(|(group, _)| group).collect();
        if api_version.is_empty()
            && !kind.is_empty()
            && !groups.is_empty()
            && object.get_field("metadata").is_some()
        {
            report.add_finding(
                Severity::Error,
                &"apiVersion".to_field_path(),
                Some(Reason::Required),
                "this field is missing",
            );
            return ObjectOutcome::Checked;
        }
        let hint = format_suggestion(get_group(object), groups);
        let is_denied = self.denies_missing_crds
            && GroupKind::from_object(object).is_some_and(|kind| kind.is_custom());
        if is_denied || !hint.is_empty() {
            let message = format_args!(
                "no CRD has the group {}, so the object is skipped{hint}",
                QuotedString(get_group(object))
            );
            let severity = if is_denied { Severity::Error } else { Severity::Warning };
            report.add_finding(severity, &"apiVersion".to_field_path(), None, message);
        }
        ObjectOutcome::Skipped
    }
}

fn describe_conflict(other: &CrdOrigin, objects: Objects) -> String {
    let location = match &other.file_name {
        Some(file_name) => format!("{file_name}:{}", other.line),
        None => format!("line {} of an earlier input", other.line),
    };
    let consequence = match objects {
        Objects::Applied => "an object passes if any CRD of its kind accepts it",
        Objects::Stored => "an object must pass every CRD of its kind",
    };
    format!("{location} has a different CRD of this name or kind; {consequence}")
}

enum ObjectOutcome {
    Checked,
    Skipped,
}

fn add_warnings(document: &YamlDocument, report: &mut Report) {
    let warnings = document.encoding_error.iter().chain(&document.warnings);
    warnings.for_each(|warning| report.add_yaml_error(Severity::Warning, warning.clone()));
}
