//! The result of comparing two CRDs.

use super::cause::Cause;
use super::names::AmbiguousNames;
use crate::diagnostics::field_pattern::FieldPattern;
use crate::solver::ServedVersion;
use serde::Serialize;
use serde_json::Value;
use std::collections::HashMap;
use std::fmt::Display;
use std::ops::Deref;

/// The effect of a [`Change`] on the users of the old CRD. It serializes and displays in lower
/// case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ChangeKind {
    /// The old CRD accepts the example, and the new one rejects it.
    Refused,
    /// The old CRD stores this field of the example, and the new one prunes it.
    Pruned,
    /// An existing field's default differs, so the example is stored differently.
    Default,
    /// A list type, list keys or a map type differs, so server-side apply merges differently.
    Merging,
    /// A served version, a name, the scope, a subresource or a selectable field was removed or
    /// changed.
    Removed,
    /// The change could be proved neither safe nor breaking.
    Unproven,
    /// A field, version, name or subresource was added. This is not a failing change.
    Added,
    /// The new CRD accepts more values than the old one. This is not a failing change.
    Loosened,
    /// Another difference that a release note should mention, such as a deprecated version. This
    /// is not a failing change.
    Note,
}

impl ChangeKind {
    /// Whether a change of this kind is breaking or potentially breaking.
    pub fn fails(self) -> bool {
        !matches!(self, ChangeKind::Added | ChangeKind::Loosened | ChangeKind::Note)
    }
}

/// One difference between two CRDs. It displays as a review comment.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    /// The effect of the change.
    pub kind: ChangeKind,
    /// The API version, or empty for a change to the whole CRD.
    pub version: String,
    /// For a change between two versions without a conversion webhook, the version through which
    /// an object of `version` is read or stored.
    pub other_version: Option<String>,
    /// A field such as `spec.rules[*].path`, with `[*]` for items and map values. It is empty if
    /// the change concerns no field.
    pub field: String,
    /// A description of the change.
    pub message: String,
    /// An object that demonstrates the change. It was validated against both CRDs.
    pub example: Option<Value>,
    /// For a transition rule, the stored object that `example` updates.
    pub previous: Option<Value>,
    #[serde(skip)]
    pub(super) path: FieldPattern,
    /// Distinguishes this change from others with the same `kind` and `field`.
    #[serde(skip)]
    pub(super) subject: String,
    #[serde(skip)]
    pub(super) cause: Cause,
    /// The recommended backward-compatible alternative.
    #[serde(skip)]
    pub(super) advice: String,
    /// Replaces `advice` if the CRD is derived from serde types.
    #[serde(skip)]
    pub(super) serde_advice: Option<String>,
    /// `message` without the messages of `merged`.
    #[serde(skip)]
    pub(super) own_message: String,
    /// The other changes with this name. Each keeps its cause, so that accepting one cause never
    /// accepts another.
    #[serde(skip)]
    merged: Vec<Change>,
}

impl Change {
    pub(super) fn new(kind: ChangeKind, path: FieldPattern, message: impl Display) -> Self {
        Change {
            kind,
            version: String::new(),
            other_version: None,
            field: path.to_string(),
            message: message.to_string(),
            example: None,
            previous: None,
            path,
            subject: String::new(),
            cause: Cause::Individual,
            advice: String::new(),
            serde_advice: None,
            own_message: message.to_string(),
            merged: Vec::new(),
        }
    }

    /// Creates a change that concerns no field.
    pub(crate) fn from_subject(kind: ChangeKind, subject: &str, message: impl Display) -> Self {
        Change::new(kind, FieldPattern::default(), message).with_subject(subject)
    }

    pub(super) fn with_path(self, path: FieldPattern) -> Self {
        Change { field: path.to_string(), path, ..self }
    }

    pub(super) fn with_message(self, message: String) -> Self {
        Change { own_message: message.clone(), message, ..self }
    }

    pub(super) fn with_subject(self, subject: impl Display) -> Self {
        Change { subject: subject.to_string(), ..self }
    }

    pub(super) fn with_cause(self, cause: Cause) -> Self {
        Change { cause, ..self }
    }

    pub(crate) fn with_advice(self, advice: impl Display) -> Self {
        Change { advice: advice.to_string(), serde_advice: None, ..self }
    }

    pub(super) fn with_serde_advice(self, advice: impl Display) -> Self {
        Change { serde_advice: Some(advice.to_string()), ..self }
    }

    pub(super) fn with_version(self, version: ServedVersion) -> Self {
        let [example, previous] =
            [self.example, self.previous].map(|object| Some(version.set_type_fields(object?)));
        Change { version: version.name.into(), example, previous, ..self }
    }

    /// Returns this change and those that were merged into it.
    pub(super) fn iter_parts(&self) -> impl Iterator<Item = &Change> {
        std::iter::once(self).chain(&self.merged)
    }

    /// Whether the change is breaking or potentially breaking.
    pub fn fails(&self) -> bool {
        self.kind.fails()
    }
}

/// All changes between two CRDs, with the failing ones first.
///
/// It dereferences to a slice and serializes as a list. `Display` and `Debug` print the report,
/// which groups the changes by cause. `{:#}` prints every change.
#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Changes(Vec<Change>);

impl Changes {
    /// Merges the entries of `parts` that have the same name, and sorts failing changes first.
    pub(crate) fn new(parts: Vec<Change>) -> Self {
        let (mut changes, mut by_name) = (Vec::<Change>::new(), HashMap::new());
        for part in parts {
            let index = *by_name.entry(part.name()).or_insert(changes.len());
            let Some(first) = changes.get_mut(index) else {
                changes.push(part);
                continue;
            };
            if first.iter_parts().all(|other| other.own_message != part.own_message) {
                first.message = format!("{}; {}", first.message, part.own_message);
                first.merged.push(part);
            }
        }
        changes.sort_by_key(|change| !change.fails());
        Changes(changes)
    }

    /// Whether any change is breaking or potentially breaking.
    pub fn fails(&self) -> bool {
        self.iter().any(Change::fails)
    }

    /// Removes the change with this [`name`](Change::name), or the changes of the cause that the
    /// report calls `name`. Returns whether there was one.
    pub fn accept(&mut self, name: &str) -> bool {
        AmbiguousNames::default().remove_accepted("", self, &|other| other == name)
    }

    /// Removes the [parts](Change::iter_parts) that match `predicate`. Returns whether any did.
    pub(super) fn remove_parts(&mut self, predicate: impl Fn(&Change) -> bool) -> bool {
        let mut parts = Vec::new();
        for mut change in self.0.drain(..) {
            let merged = std::mem::take(&mut change.merged);
            change.message.clone_from(&change.own_message);
            parts.extend([change].into_iter().chain(merged));
        }
        let part_count = parts.len();
        parts.retain(|part| !predicate(part));
        let is_removed = parts.len() < part_count;
        *self = Changes::new(parts);
        is_removed
    }
}

impl Deref for Changes {
    type Target = [Change];

    fn deref(&self) -> &[Change] {
        &self.0
    }
}

impl IntoIterator for Changes {
    type Item = Change;
    type IntoIter = std::vec::IntoIter<Change>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Changes {
    type Item = &'a Change;
    type IntoIter = std::slice::Iter<'a, Change>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}
