//! The findings in one file.

use super::GroupKind;
use crate::diagnostics::path::{FieldPath, PathStep};
use crate::diagnostics::violation::{Reason, Violation, ViolationKind, Violations};
use crate::yaml::read::{YamlError, YamlNode};
use serde::Serialize;
use std::collections::{BTreeMap, HashSet};
use std::fmt::{self, Display, Formatter};
use std::ops::AddAssign;

/// The findings in one file, sorted by line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The errors and warnings, sorted by line.
    pub findings: Vec<Finding>,
    /// The number of documents of each category.
    pub counts: Counts,
    /// The number of skipped documents of each kind. It omits documents without a kind.
    pub skipped_kinds: BTreeMap<GroupKind, usize>,
}

/// The numbers of checked and skipped documents. Each item of a `List` counts as one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// The number of checked CRDs.
    pub crds: usize,
    /// The number of checked custom objects.
    pub objects: usize,
    /// The number of documents without a valid CRD.
    pub skipped: usize,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        self.crds += other.crds;
        self.objects += other.objects;
        self.skipped += other.skipped;
    }
}

/// Whether a [`Finding`] makes `kubectl apply` fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// kubectl or the server rejects the document, or a stored object loses a value.
    Error,
    /// The document is accepted, but probably does not have the intended effect.
    Warning,
}

/// One error or warning at one line. It displays as `Kind/name: field: message`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The 1-based line of the field, or of its parent if the field is missing.
    pub line: usize,
    /// Whether the document is rejected.
    pub severity: Severity,
    /// The object's `kind`. Like `namespace` and `name`, it is empty for a YAML error.
    pub kind: String,
    /// The object's `metadata.namespace`.
    pub namespace: String,
    /// The object's `metadata.name`.
    pub name: String,
    /// The path of the field within the object, such as `spec.ports[0].name`.
    pub field: String,
    /// The server's reason, or `None` if the finding does not come from the server's validation.
    pub reason: Option<Reason>,
    /// A description of the finding.
    pub message: String,
}

impl Display for Finding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let names = [&*self.kind, &self.namespace, &self.name];
        let object =
            names.into_iter().filter(|name| !name.is_empty()).collect::<Vec<_>>().join("/");
        [&object, &self.field]
            .into_iter()
            .filter(|part| !part.is_empty())
            .try_for_each(|part| write!(f, "{part}: "))?;
        f.write_str(&self.message)
    }
}

/// The length in bytes at which an object's names are truncated, because every finding repeats
/// them. It is the maximum length of a valid name.
const MAX_NAME_BYTES: usize = 253;

pub(super) fn truncate_name(name: &str) -> String {
    name[..name.floor_char_boundary(MAX_NAME_BYTES)].to_owned()
}

impl Finding {
    pub(super) fn from_object(
        object: &YamlNode,
        severity: Severity,
        path: &FieldPath,
        reason: Option<Reason>,
        message: impl Display,
    ) -> Self {
        let get_name = |parent: Option<&YamlNode>, key| {
            truncate_name(parent.map_or("", |parent| parent.get_string(key)))
        };
        let metadata = object.get_field("metadata");
        Finding {
            line: object.resolve_path(path).unwrap_or_else(|parent| parent).line,
            severity,
            kind: get_name(Some(object), "kind"),
            namespace: get_name(metadata, "namespace"),
            name: get_name(metadata, "name"),
            field: path.to_string(),
            reason,
            message: message.to_string(),
        }
    }
}

impl Report {
    pub(super) fn from_parts(parts: impl Iterator<Item = Report>) -> Self {
        parts.fold(Report::default(), |mut joined, part| {
            joined.findings.extend(part.findings);
            joined.counts += part.counts;
            for (kind, count) in part.skipped_kinds {
                *joined.skipped_kinds.entry(kind).or_default() += count;
            }
            joined
        })
    }

    pub(super) fn add_skipped_object(&mut self, object: &YamlNode) {
        self.counts.skipped += 1;
        if let Some(kind) = GroupKind::from_object(object) {
            *self.skipped_kinds.entry(kind).or_default() += 1;
        }
    }

    pub(super) fn into_sorted(mut self) -> Self {
        self.findings.sort_by_key(|finding| finding.line);
        self
    }

    pub(super) fn add_yaml_error(
        &mut self,
        severity: Severity,
        YamlError { line, message }: YamlError,
    ) {
        let [kind, namespace, name, field] = Default::default();
        self.findings.push(Finding {
            line,
            severity,
            kind,
            namespace,
            name,
            field,
            reason: None,
            message,
        });
    }

    pub(super) fn start_object<'r, 'a>(
        &'r mut self,
        object: &'r YamlNode<'a>,
    ) -> ObjectReport<'r, 'a> {
        ObjectReport { first_index: self.findings.len(), findings: &mut self.findings, object }
    }
}

/// Collects the findings for one object.
pub(super) struct ObjectReport<'r, 'a> {
    findings: &'r mut Vec<Finding>,
    /// The index in `findings` of the first finding for `object`.
    first_index: usize,
    object: &'r YamlNode<'a>,
}

impl ObjectReport<'_, '_> {
    pub fn add_finding(
        &mut self,
        severity: Severity,
        path: &FieldPath,
        reason: Option<Reason>,
        message: impl Display,
    ) {
        self.findings.push(Finding::from_object(self.object, severity, path, reason, message));
    }

    pub fn add_findings(&mut self, findings: Vec<Finding>) {
        self.findings.extend(findings);
    }

    /// Adds `lints` as warnings, except on fields that are already reported as unknown.
    pub fn add_lints(&mut self, lints: Result<(), Violations>) {
        let rejected_fields: HashSet<_> =
            self.findings[self.first_index..].iter().map(|finding| finding.field.clone()).collect();
        let lints = lints.err().into_iter().flatten();
        self.add_violations(
            Severity::Warning,
            lints.filter(|lint| !rejected_fields.contains(&lint.path.to_string())),
        );
    }

    pub fn add_violations(
        &mut self,
        severity: Severity,
        violations: impl IntoIterator<Item = Violation>,
    ) {
        self.add_prefixed_violations(severity, "", violations);
    }

    /// Adds the `violations` that the object has only when it is read in the version `name`.
    pub fn add_violations_in_version(&mut self, name: &str, violations: Vec<Violation>) {
        let prefix = format!("in the version {name}, ");
        self.add_prefixed_violations(Severity::Error, &prefix, violations);
    }

    fn add_prefixed_violations(
        &mut self,
        severity: Severity,
        prefix: &str,
        violations: impl IntoIterator<Item = Violation>,
    ) {
        for violation in violations {
            let message = match violation.kind {
                ViolationKind::RulesSkipped | ViolationKind::Redundant => continue,
                // The finding already names the field.
                ViolationKind::Undecodable { cause_start } if !violation.path.is_empty() => {
                    &violation.message[cause_start..]
                }
                ViolationKind::Undecodable { .. }
                | ViolationKind::RuleEvaluation { .. }
                | ViolationKind::StoragePruning { .. }
                | ViolationKind::General => &violation.message,
            };
            let message = format_args!("{prefix}{message}{}", self.get_yaml_hint(&violation));
            self.add_finding(severity, &violation.path, Some(violation.reason), message);
        }
    }

    /// Adds the `UnknownField` violations in `result`, each with `prefix`. Validation reports
    /// decode errors separately.
    pub fn add_unknown_fields(&mut self, result: Result<(), Violations>, prefix: &str) {
        let unknown = result
            .err()
            .into_iter()
            .flatten()
            .filter(|violation| violation.reason == Reason::UnknownField);
        self.add_prefixed_violations(Severity::Error, prefix, unknown);
    }

    /// Returns a hint if `violation` comes from an unquoted scalar, such as `on`, which the server
    /// reports as `true`, or from a null that was removed.
    fn get_yaml_hint(&self, violation: &Violation) -> &'static str {
        let is_boolean = |key: &str| key == "true" || key == "false";
        let is_boolean_key =
            matches!(violation.path.last(), Some(PathStep::Field(key)) if is_boolean(key));
        let is_unquoted =
            || self.object.resolve_path(&violation.path).is_ok_and(YamlNode::is_boolean_or_number);
        match violation.reason {
            Reason::UnknownField if is_boolean_key => {
                "; a key such as `on` or `n` is a boolean unless it is in quotes"
            }
            Reason::Required
                if self.object.resolve_path(&violation.path).is_ok_and(YamlNode::is_null) =>
            {
                "; a field that is null is removed before validation"
            }
            _ if violation.expects_string && is_unquoted() => "; put it in quotes if it is text",
            _ => "",
        }
    }
}
