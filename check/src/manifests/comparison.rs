//! Runs [`upgrade`](fn@crate::upgrade) on two sets of CRDs.

use crate::diagnostics::violation::Violations;
use crate::release::Release;
use crate::server::crd;
use crate::upgrade::{self, AmbiguousNames, Change, ChangeKind, ChangeReport, Changes};
use serde::{Serialize, Serializer};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};

/// A set of CRDs, indexed by `metadata.name`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CrdSet(pub(crate) BTreeMap<String, Value>);

/// The error for inserting two different CRDs with this name into a [`CrdSet`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RepeatedName(String);

impl Display for RepeatedName {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "two different CRDs are named `{}`", self.0)
    }
}

impl std::error::Error for RepeatedName {}

impl CrdSet {
    /// Inserts `crd`. Fails if the set has a different CRD with the same name.
    pub fn insert(&mut self, crd: Value) -> Result<(), RepeatedName> {
        let name = get_crd_name(&crd).to_owned();
        if self.0.get(&name).is_some_and(|previous| *previous != crd) {
            return Err(RepeatedName(name));
        }
        self.0.insert(name, crd);
        Ok(())
    }
}

pub(crate) fn get_crd_name(crd: &Value) -> &str {
    crd["metadata"]["name"].as_str().unwrap_or_default()
}

/// A CRD that cannot be compared, because the server would reject it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InvalidCrd {
    /// The CRD's `metadata.name`.
    pub name: String,
    /// The CRD's validation errors.
    pub violations: Violations,
}

impl Display for InvalidCrd {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "the CRD `{}` is invalid: {}", self.name, self.violations)
    }
}

impl std::error::Error for InvalidCrd {}

/// The changes between two sets of CRDs.
///
/// It displays as a report that groups the changes by cause, and `{:#}` prints every change. It
/// serializes as a list of changes, each with its `name` and the name of its `crd`.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison(BTreeMap<String, Changes>);

impl Comparison {
    /// Compares the CRDs with the same name in `old` and `new`. A CRD that is only in `old` is a
    /// failing change.
    pub fn new(release: Release, old: &CrdSet, new: &CrdSet) -> Result<Self, InvalidCrd> {
        let require_valid = |(name, changes): (&String, Result<_, _>)| match changes {
            Ok(changes) => Ok((name.clone(), changes)),
            Err(violations) => Err(InvalidCrd { name: name.clone(), violations }),
        };
        compare_by_name(release, old, new)
            .map(require_valid)
            .collect::<Result<_, _>>()
            .map(Comparison)
    }

    /// Like [`new`](Self::new), but an invalid CRD is an `Unproven` change, and the other CRDs are
    /// still compared.
    pub(crate) fn with_invalid_as_unproven(release: Release, old: &CrdSet, new: &CrdSet) -> Self {
        let comparisons = compare_by_name(release, old, new).map(|(name, changes)| {
            let unproven = |violations| {
                let message = format_args!("the CRDs cannot be compared: {violations}");
                Changes::new(vec![Change::from_subject(ChangeKind::Unproven, name, message)])
            };
            (name.clone(), changes.unwrap_or_else(unproven))
        });
        Comparison(comparisons.collect())
    }

    /// Returns each change with the name of its CRD.
    pub fn changes(&self) -> impl Iterator<Item = (&str, &Change)> {
        self.0
            .iter()
            .flat_map(|(crd, changes)| changes.iter().map(move |change| (crd.as_str(), change)))
    }

    /// Whether any change is breaking or potentially breaking.
    pub fn fails(&self) -> bool {
        self.0.values().any(Changes::fails)
    }

    /// Removes the change or the cause called `name`, and returns whether there was one.
    ///
    /// `name` is a [`Change::name`], or one of [`list_cause_names`](Self::list_cause_names). A
    /// CRD's name and a slash before it limit it to that CRD, which is required if several CRDs
    /// have such a change.
    pub fn accept(&mut self, name: &str) -> bool {
        self.remove_accepted(&|other| other == name)
    }

    /// Removes each change that has a name for which `is_accepted` is true. Returns whether any
    /// change was removed.
    pub(crate) fn remove_accepted(&mut self, is_accepted: &dyn Fn(&str) -> bool) -> bool {
        let ambiguous_names = AmbiguousNames::new(self.0.values());
        self.0.iter_mut().fold(false, |is_removed, (crd, changes)| {
            ambiguous_names.remove_accepted(crd, changes, is_accepted) | is_removed
        })
    }

    /// Returns a name for [`accept`](Self::accept) for each failing entry of
    /// [`changes`](Self::changes).
    pub fn failing_names(&self) -> Vec<String> {
        self.to_report().list_failing_names()
    }

    /// Returns a name for [`accept`](Self::accept) for each cause of a failing change, as the
    /// report lists them.
    pub fn list_cause_names(&self) -> Vec<String> {
        self.to_report().list_cause_names()
    }

    pub(crate) fn to_report(&self) -> ChangeReport<'_> {
        ChangeReport::new(&Vec::from_iter(self.0.iter().map(|(crd, changes)| (&**crd, changes))))
    }
}

fn compare_by_name<'a>(
    release: Release,
    old: &'a CrdSet,
    new: &'a CrdSet,
) -> impl Iterator<Item = (&'a String, Result<Changes, Violations>)> {
    let names: BTreeSet<_> = old.0.keys().chain(new.0.keys()).collect();
    names.into_iter().map(move |name| {
        let changes = match (old.0.get(name), new.0.get(name)) {
            (Some(old), Some(new)) if old == new => {
                crd::validate_crd(new, release).map(|()| Changes::default())
            }
            (Some(old), Some(new)) => upgrade::compare_crds(old, new, release),
            (None, Some(new)) => {
                upgrade::compare_versions_of_new_crd(new, release).map(|mut changes| {
                    changes.push(Change::from_subject(ChangeKind::Added, name, "the CRD is new"));
                    Changes::new(changes)
                })
            }
            (_, None) => {
                let advice = "Deleting a CRD deletes all its objects. Keep it, and mark its \
                     versions as deprecated.";
                let change = Change::from_subject(ChangeKind::Removed, name, "the CRD is gone");
                Ok(Changes::new(vec![change.with_advice(advice)]))
            }
        };
        (name, changes)
    })
}

impl Display for Comparison {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.to_report().fmt(f)
    }
}

impl Serialize for Comparison {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct SerializedChange<'a> {
            crd: &'a str,
            name: String,
            #[serde(flatten)]
            change: &'a Change,
        }
        serializer.collect_seq(self.changes().map(|(crd, change)| SerializedChange {
            crd,
            name: change.name(),
            change,
        }))
    }
}
