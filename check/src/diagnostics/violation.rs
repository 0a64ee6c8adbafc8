//! The violation types that checks return, and the collector that builds them.

use super::path::{AliasedLocation, FieldPath, Location, PathStep};
use crate::release::{Feature, FeatureSet, Release};
use serde::Serialize;
use serde_json::Value;
use std::collections::HashSet;
use std::fmt::{self, Debug, Display, Formatter};
use std::ops::{Deref, Range};

/// One validation error, equivalent to a cause in the server's `Status` response.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Violation {
    /// The field path that the server reports: `<nil>` if it reports none, and empty if it rejects
    /// the whole request.
    pub field: String,
    /// The category of the error.
    pub reason: Reason,
    /// A description of the error. The wording differs from the server's.
    pub message: String,
    /// The path of the invalid value in the checked document. For a missing field, the last step is
    /// that field.
    ///
    /// It is more precise than `field`: the server reports `<nil>` for a `oneOf`, and
    /// `spec.validation` for the schema at `spec.versions[0].schema`.
    #[serde(skip)]
    pub path: FieldPath,
    /// The earliest later release that does not report this violation, if any. `message` names it
    /// too.
    #[serde(skip)]
    pub accepted_from: Option<Release>,
    #[serde(skip)]
    pub(crate) kind: ViolationKind,
    /// Whether the violation is a type mismatch that a string value would fix.
    #[serde(skip)]
    pub(crate) expects_string: bool,
}

/// Classifies a [`Violation`] for code that filters or reformats violations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ViolationKind {
    General,
    /// A decode error. `message[cause_start..]` is the cause, without the path.
    Undecodable {
        cause_start: usize,
    },
    /// States only that other violations prevent the CEL rules from running.
    RulesSkipped,
    /// The server reports it, but another violation describes the same error more precisely.
    Redundant,
    /// The storage version prunes `field`, such as `spec.rules[*].path`, of the served `version`.
    StoragePruning {
        version: String,
        field: String,
    },
    /// The CEL expression `rule` failed to evaluate. `message[cause_start..]` is the error.
    RuleEvaluation {
        rule: String,
        cause_start: usize,
    },
}

impl Violation {
    fn new(location: impl Location, reason: Reason, message: impl Display) -> Self {
        let (field, path) = (location.to_string(), location.to_field_path());
        Violation {
            field,
            reason,
            message: message.to_string(),
            path,
            accepted_from: None,
            kind: ViolationKind::General,
            expects_string: false,
        }
    }

    /// Returns `field` and `path` as the location for another violation.
    pub(crate) fn to_location(&self) -> impl Location {
        AliasedLocation { server_field: &self.field, location: &self.path }
    }

    pub(crate) fn has_no_field(&self) -> bool {
        self.field == NO_FIELD
    }

    fn estimate_bytes(&self) -> usize {
        estimate_path_bytes(&self.field, &self.path) + self.message.len()
    }
}

/// The kind of a [`Violation`]. It serializes under the server's name, such as `FieldValueInvalid`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub enum Reason {
    /// The value violates a constraint that no other reason covers.
    #[serde(rename = "FieldValueInvalid")]
    Invalid,
    /// A value is missing.
    #[serde(rename = "FieldValueRequired")]
    Required,
    /// The value must not be set, or exceeds a cost limit.
    #[serde(rename = "FieldValueForbidden")]
    Forbidden,
    /// The value is not one of the allowed values.
    #[serde(rename = "FieldValueNotSupported")]
    NotSupported,
    /// The value duplicates another entry.
    #[serde(rename = "FieldValueDuplicate")]
    Duplicate,
    /// A string is too long.
    #[serde(rename = "FieldValueTooLong")]
    TooLong,
    /// A list or map has too many entries.
    #[serde(rename = "FieldValueTooMany")]
    TooMany,
    /// The value has the wrong type or format.
    #[serde(rename = "FieldValueTypeInvalid")]
    TypeInvalid,
    /// The rule is on a node without a `type`, where the server cannot compile it.
    InternalError,
    /// The document cannot be decoded, so its fields are not validated.
    BadRequest,
    /// The document is too large to send or to store.
    #[serde(rename = "RequestEntityTooLarge")]
    TooLarge,
    /// Strict field validation found an unknown field.
    UnknownField,
    /// The update's `uid` or `resourceVersion` differs from the stored object's.
    Conflict,
    /// A string is too short. Before Kubernetes 1.38, the reason is `Invalid`.
    #[serde(rename = "FieldValueTooShort")]
    TooShort,
    /// A list or map has too few entries. Before Kubernetes 1.38, the reason is `Invalid`.
    #[serde(rename = "FieldValueTooFew")]
    TooFew,
}

/// The non-empty list of violations that a check found.
///
/// It dereferences to a slice and serializes as a list. `Debug` prints the same text as `Display`,
/// so that `unwrap()` is readable.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Violations(Vec<Violation>);

impl Violations {
    /// Creates one violation that rejects the whole document.
    pub(crate) fn from_document_error(reason: Reason, message: impl Display) -> Self {
        Violations(vec![Violation::new("", reason, message)])
    }

    /// Creates one `Invalid` violation at `field`.
    pub(crate) fn from_invalid_field(field: impl Location, message: impl Display) -> Self {
        Violations(vec![Violation::new(field, Reason::Invalid, message)])
    }

    /// Appends `note` as a new line to the message of the violation at `index`.
    pub(crate) fn append_note(&mut self, index: usize, note: &str) {
        self.0[index].message += &format!("\n{note}");
    }

    /// Creates one `BadRequest` violation for a decode `error` at `path`.
    pub(crate) fn from_decode_error(path: impl Location, error: impl Display) -> Self {
        let prefix = format!("cannot decode {path}: ");
        let violation = Violation::new(
            AliasedLocation { server_field: "", location: &path },
            Reason::BadRequest,
            format_args!("{prefix}{error}"),
        );
        Violations(vec![Violation {
            kind: ViolationKind::Undecodable { cause_start: prefix.len() },
            ..violation
        }])
    }

    /// Like [`from_decode_error`](Self::from_decode_error), for a value at `path` that must be a
    /// string.
    pub(crate) fn from_non_string(path: impl Location) -> Self {
        let mut violations = Violations::from_decode_error(path, "a string is expected");
        violations.0[0].expects_string = true;
        violations
    }
}

impl Deref for Violations {
    type Target = [Violation];

    fn deref(&self) -> &[Violation] {
        &self.0
    }
}

impl IntoIterator for Violations {
    type Item = Violation;
    type IntoIter = std::vec::IntoIter<Violation>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Violations {
    type Item = &'a Violation;
    type IntoIter = std::slice::Iter<'a, Violation>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl Display for Violation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.field.is_empty() && self.field != NO_FIELD {
            write!(f, "{}: ", self.field)?;
        }
        write!(f, "{:?}: {}", self.reason, self.message)
    }
}

impl Display for Violations {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} violation{}", self.len(), if self.len() == 1 { "" } else { "s" })?;
        self.iter().try_for_each(|violation| {
            write!(f, "\n- {}", violation.to_string().replace('\n', "\n  "))
        })
    }
}

impl Debug for Violations {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Violations {}

const NO_FIELD: &str = "<nil>";

/// The memory limit of one report, in bytes. Each violation repeats its path, so many violations
/// under a long key would otherwise use quadratic space.
const MAX_REPORT_BYTES: usize = 32 << 20;

/// Estimates the memory that `field` or `path` uses, whichever is larger.
fn estimate_path_bytes(field: &str, path: &FieldPath) -> usize {
    let step_bytes = |step: &PathStep| match step {
        PathStep::Field(name) | PathStep::Key(name) => size_of::<PathStep>() + name.len(),
        PathStep::Index(_) => size_of::<PathStep>(),
    };
    field.len().max(path.iter().map(step_bytes).sum())
}

/// Collects paths up to a total of `MAX_REPORT_BYTES`.
#[derive(Default)]
pub(crate) struct PathList {
    /// The entries of `paths` in the server's notation.
    pub fields: Vec<String>,
    pub paths: Vec<FieldPath>,
    total_bytes: usize,
}

impl PathList {
    pub fn add_path(&mut self, location: impl Location) {
        if self.total_bytes < MAX_REPORT_BYTES {
            let (field, path) = (location.to_string(), location.to_field_path());
            self.total_bytes += estimate_path_bytes(&field, &path);
            self.fields.push(field);
            self.paths.push(path);
        }
    }
}

/// Collects violations up to a total of `MAX_REPORT_BYTES`.
#[derive(Default)]
pub(crate) struct ViolationReport {
    violations: Vec<Violation>,
    total_bytes: usize,
    /// The number of violations, including those omitted because of `MAX_REPORT_BYTES`.
    count: usize,
}

impl ViolationReport {
    pub fn add_violation(&mut self, field: impl Location, reason: Reason, message: impl Display) {
        self.count += 1;
        self.store_violation(|| {
            let mut violation = Violation::new(field, reason, message);
            if violation.field.is_empty() {
                violation.field = NO_FIELD.into();
            }
            violation
        });
    }

    fn store_violation(&mut self, violation: impl FnOnce() -> Violation) {
        if self.total_bytes < MAX_REPORT_BYTES {
            let violation = violation();
            self.total_bytes += violation.estimate_bytes();
            self.violations.push(violation);
        }
    }

    pub fn add_invalid(&mut self, field: impl Location, message: impl Display) {
        self.add_violation(field, Reason::Invalid, message);
    }

    pub fn add_required(&mut self, field: impl Location, message: impl Display) {
        self.add_violation(field, Reason::Required, message);
    }

    pub fn add_forbidden(&mut self, field: impl Location, message: impl Display) {
        self.add_violation(field, Reason::Forbidden, message);
    }

    /// Adds an `UnknownField` violation for `field`, and suggests the most similar of
    /// `known_names`.
    pub fn add_unknown_field<'k>(
        &mut self,
        field: impl Location,
        known_names: impl FnOnce() -> Vec<&'k str>,
    ) {
        let hint = match self
            .needs_suggestions()
            .then(|| field.to_field_path())
            .as_ref()
            .and_then(|path| path.last())
        {
            Some(PathStep::Field(name)) => format_suggestion(name, known_names()),
            _ => String::new(),
        };
        self.add_violation(
            field,
            Reason::UnknownField,
            format_args!("the server does not know this field{hint}"),
        );
    }

    /// Reports that the server drops `field` because its release lacks `feature`.
    pub fn add_unavailable_field(&mut self, field: impl Location, feature: Feature) {
        let message = format_args!(
            "the server drops this field; it is kept from Kubernetes {} on",
            feature.get_first_release()
        );
        self.add_violation(field, Reason::NotSupported, message);
    }

    /// Whether the report has fewer than 100 violations. Suggestions are slow to compute, so later
    /// violations omit them.
    pub fn needs_suggestions(&self) -> bool {
        self.count < 100
    }

    /// Adds a violation for `text` if `result` is a name syntax error.
    pub fn add_name_error(
        &mut self,
        field: impl Location,
        text: &str,
        result: structural_schema_types::name_syntax::NameResult,
    ) {
        if let Err(error) = result {
            self.add_invalid(field, format_args!("{} {error}", QuotedString(text)));
        }
    }

    pub fn append(&mut self, other: ViolationReport) {
        self.count += other.count;
        for violation in other.violations {
            self.store_violation(|| violation);
        }
    }

    pub fn append_violations(&mut self, Violations(violations): Violations) {
        self.append(ViolationReport { count: violations.len(), violations, total_bytes: 0 });
    }

    /// Adds an error from evaluating the CEL expression `rule` on the value at `field`.
    pub fn add_rule_error(&mut self, field: impl Location, rule: &str, error: impl Display) {
        let index = self.violations.len();
        let prefix = format!("cannot evaluate `{rule}`: ");
        self.add_invalid(field, format_args!("{prefix}{error}"));
        if let Some(violation) = self.violations.get_mut(index) {
            violation.kind =
                ViolationKind::RuleEvaluation { rule: rule.to_owned(), cause_start: prefix.len() };
        }
    }

    /// Sets `expects_string` on the violation at `index`, unless it was omitted for size.
    pub fn mark_expects_string(&mut self, index: usize) {
        if let Some(violation) = self.violations.get_mut(index) {
            violation.expects_string = true;
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Discards all but the first `count` violations.
    pub fn truncate(&mut self, count: usize) {
        for violation in self.violations.drain(count.min(self.violations.len())..) {
            self.total_bytes -= violation.estimate_bytes();
        }
        self.count = count;
    }

    pub fn violations(&self) -> &[Violation] {
        &self.violations
    }

    /// Sets `kind` on the [`violations`](Self::violations) at `indices`.
    pub fn set_kind(&mut self, indices: Range<usize>, kind: ViolationKind) {
        self.violations
            .iter_mut()
            .take(indices.end)
            .skip(indices.start)
            .for_each(|violation| violation.kind = kind.clone());
    }

    pub fn into_result(mut self) -> Result<(), Violations> {
        if self.count > self.violations.len() {
            let message =
                format!("{} more violations are omitted", self.count - self.violations.len());
            self.violations.push(Violation::new(
                AliasedLocation { server_field: NO_FIELD, location: "" },
                Reason::TooMany,
                message,
            ));
        }
        if self.violations.is_empty() { Ok(()) } else { Err(Violations(self.violations)) }
    }
}

/// Runs `check` on `release`, and sets `accepted_from` on each violation that a later release does
/// not report.
pub(crate) fn annotate_accepted_from<T>(
    release: Release,
    check: impl Fn(FeatureSet) -> Result<T, Violations>,
) -> Result<T, Violations> {
    let (result, mut next) = release.record_next_difference(&check);
    let Err(Violations(mut violations)) = result else { return result };
    while let Some(release) =
        next.filter(|_| violations.iter().any(|violation| violation.accepted_from.is_none()))
    {
        let result;
        (result, next) = release.record_next_difference(&check);
        mark_resolved_violations(
            &mut violations,
            &result.err().map_or_default(|later_violations| later_violations.0),
            release,
        );
    }
    for violation in &mut violations {
        if let Some(release) = violation.accepted_from {
            violation.message += &format!("\nthis is accepted from Kubernetes {release} on");
        }
    }
    Err(Violations(violations))
}

/// Sets `accepted_from` to `release` on each of `violations` that is absent from
/// `later_violations`.
fn mark_resolved_violations(
    violations: &mut [Violation],
    later_violations: &[Violation],
    release: Release,
) {
    let causes: HashSet<_> =
        violations.iter().map(|violation| (&violation.field, violation.reason)).collect();
    // The server stops at the first validation stage that fails. So a new violation on `release`
    // may mask the earlier ones instead of resolving them.
    if later_violations
        .iter()
        .any(|violation| !causes.contains(&(&violation.field, violation.reason)))
    {
        return;
    }
    let messages: HashSet<_> =
        violations.iter().map(|violation| violation.message.clone()).collect();
    // A message can differ between releases, for example in a quoted cost. Such a violation is
    // matched by field and reason only.
    let remaining: HashSet<_> = (later_violations.iter())
        .map(|violation| {
            (
                violation.field.as_str(),
                violation.reason,
                Some(violation.message.as_str()).filter(|text| messages.contains(*text)),
            )
        })
        .collect();
    for violation in violations.iter_mut().filter(|violation| violation.accepted_from.is_none()) {
        let remains =
            |message| remaining.contains(&(violation.field.as_str(), violation.reason, message));
        if !remains(None) && !remains(Some(&violation.message)) {
            violation.accepted_from = Some(release);
        }
    }
}

/// Displays a string in quotes, truncated to 100 bytes.
pub(crate) struct QuotedString<'a>(pub &'a str);

impl Display for QuotedString<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let start = &self.0[..self.0.floor_char_boundary(100)];
        write!(f, "{start:?}{}", if start.len() < self.0.len() { "..." } else { "" })
    }
}

/// Displays a scalar's value, or only the type of a list or an object.
pub(crate) struct ValueSummary<'a>(pub &'a Value);

impl Display for ValueSummary<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            Value::String(text) => QuotedString(text).fmt(f),
            Value::Array(_) => f.write_str("a list"),
            Value::Object(_) => f.write_str("an object"),
            scalar => Display::fmt(scalar, f),
        }
    }
}

/// Returns "; did you mean ...?" with the entry of `candidates` most similar to `name`, or an empty
/// string if none is similar.
pub(crate) fn format_suggestion<S: AsRef<str>>(
    name: &str,
    candidates: impl IntoIterator<Item = S>,
) -> String {
    let normalize_name = |text: &str| {
        text[..text.floor_char_boundary(64)].to_ascii_lowercase().replace(['_', '-'], "")
    };
    let name = normalize_name(name);
    candidates
        .into_iter()
        .take(1000)
        .map(|candidate| {
            (strsim::osa_distance(&name, &normalize_name(candidate.as_ref())), candidate)
        })
        .filter(|(distance, _)| *distance <= name.len().div_ceil(3).min(3))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, nearest)| format!("; did you mean `{}`?", nearest.as_ref()))
        .unwrap_or_default()
}
