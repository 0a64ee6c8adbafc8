//! The names by which users accept changes and their causes.

use super::cause::Cause;
use super::change::{Change, Changes};
use std::collections::{HashMap, HashSet};

/// The maximum length of a name in bytes, so that it fits on one line of a command.
pub(super) const MAX_NAME_BYTES: usize = 72;

impl Change {
    /// Returns the deterministic name for [`Changes::accept`], such as `pruned:v1:spec.pullSecret`.
    pub fn name(&self) -> String {
        self.join_name_parts(&[&self.kind.to_string(), &self.version, &self.field, &self.subject])
    }

    /// Returns the name that accepts every change with the cause of this one.
    pub(super) fn format_cause_name(&self) -> String {
        let identifier = match &self.cause {
            Cause::Rule => self.subject.clone(),
            Cause::Repeated(keyword) => format!("{keyword}-{}", hash_text(&self.own_message)),
            cause => cause.describe_general().map_or_default(|(identifier, _)| identifier),
        };
        let name = match self.cause {
            Cause::Individual => {
                // A version's own change, such as its removal, does not group with another's.
                let is_of_version = self.field.is_empty() && self.subject.is_empty();
                let target = if is_of_version { &self.version } else { &self.field };
                self.join_name_parts(&["cause", &self.kind.to_string(), target, &self.subject])
            }
            _ => self.join_name_parts(&["cause", &identifier]),
        };
        if name.len() <= MAX_NAME_BYTES {
            return name;
        }
        format!("{}-{}", &name[..name.floor_char_boundary(MAX_NAME_BYTES / 2)], hash_text(&name))
    }

    fn join_name_parts(&self, parts: &[&str]) -> String {
        let route = self.other_version.as_ref().map_or_default(|version| format!("via-{version}"));
        let parts = parts.iter().copied().chain([&*route]).filter(|part| !part.is_empty());
        parts.collect::<Vec<_>>().join(":")
    }
}

/// The names that occur in several CRDs, and so need a CRD's name as a prefix. The name of a
/// general cause needs none, because it covers all CRDs.
#[derive(Default)]
pub(crate) struct AmbiguousNames(HashSet<String>);

impl AmbiguousNames {
    pub fn new<'a>(crds: impl IntoIterator<Item = &'a Changes>) -> Self {
        let (mut first_crds, mut ambiguous) = (HashMap::new(), HashSet::new());
        for (index, changes) in crds.into_iter().enumerate() {
            for part in changes.iter().flat_map(Change::iter_parts) {
                let cause = (part.cause == Cause::Individual).then(|| part.format_cause_name());
                for name in cause.into_iter().chain([part.name()]) {
                    if *first_crds.entry(name.clone()).or_insert(index) != index {
                        ambiguous.insert(name);
                    }
                }
            }
        }
        AmbiguousNames(ambiguous)
    }

    /// Returns `name`, with `crd` as a prefix if it is ambiguous.
    pub fn qualify_name(&self, crd: &str, name: String) -> String {
        if self.0.contains(&name) { format!("{crd}/{name}") } else { name }
    }

    /// Removes each of the `changes` to `crd` for which `is_accepted` is true of a name or a
    /// cause's name. Returns whether there was one.
    pub fn remove_accepted(
        &self,
        crd: &str,
        changes: &mut Changes,
        is_accepted: &dyn Fn(&str) -> bool,
    ) -> bool {
        changes.remove_parts(|part| {
            [part.name(), part.format_cause_name()].iter().any(|name| {
                !self.0.contains(name) && is_accepted(name)
                    || !crd.is_empty() && is_accepted(&format!("{crd}/{name}"))
            })
        })
    }
}

/// Returns the FNV-1a hash of `text` in hexadecimal, ignoring whitespace.
pub(super) fn hash_text(text: &str) -> String {
    let bytes = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
    let hash = bytes
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{hash:08x}")
}
