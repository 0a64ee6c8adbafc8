//! Compares two CRDs, excluding their schemas.

use super::change::{Change, ChangeKind};
use super::compared_crd::{ComparedCrd, ComparedVersion};
use crate::solver::ServedVersion;

const NEW_CRD_ADVICE: &str = "Kubernetes treats this as a different resource. Install it as a \
     second CRD, and migrate the objects.";

pub(super) fn compare_definitions(old: &ComparedCrd, new: &ComparedCrd) -> Vec<Change> {
    let mut changes = Vec::new();
    for ((name, old), (_, new)) in
        list_identifiers(old).into_iter().zip(list_identifiers(new)).filter(|(old, new)| old != new)
    {
        let advice =
            if name == "singular" { "Keep the old name as a short name." } else { NEW_CRD_ADVICE };
        changes.push(
            create_removal(name, format!("the {name} changes from `{old}` to `{new}`"))
                .with_advice(advice),
        );
    }
    let [old_spec, new_spec] = [old, new].map(|crd| &crd.solver_crd.get_definition().spec);
    changes.extend(compare_name_lists(
        "short name",
        &old_spec.names.short_names,
        &new_spec.names.short_names,
    ));
    for old_version in old.iter_versions() {
        let version_changes = match new.find_version(old_version.api.name) {
            Some(new_version) if old_version.is_served && new_version.is_served => {
                let [old_fields, new_fields] = [(old_spec, old_version), (new_spec, new_version)]
                    .map(|(spec, version)| {
                        let fields = spec.versions[version.api.index].selectable_fields.iter();
                        fields.map(|field| field.json_path.trim_start_matches('.').to_owned())
                    })
                    .map(Vec::from_iter);
                compare_subresources(old_version.api, new_version.api)
                    .into_iter()
                    .chain(compare_name_lists("selectable field", &old_fields, &new_fields))
                    .collect()
            }
            new_version => {
                Vec::from_iter(create_version_removal(old_version, new_version.is_some()))
            }
        };
        changes
            .extend(version_changes.into_iter().map(|change| change.with_version(old_version.api)));
    }
    for version in new.iter_versions() {
        let previous = old.find_version(version.api.name);
        let is_new_role = |has_role: fn(ComparedVersion) -> bool| {
            has_role(version) && !previous.is_some_and(has_role)
        };
        let gains = [
            is_new_role(|version| version.is_served)
                .then(|| create_addition("", "the version is now served")),
            is_new_role(|version| version.is_storage)
                .then(|| create_note("storage", "objects are now stored in this version")),
            is_new_role(|version| version.is_deprecated)
                .then(|| create_note("deprecated", "the version is now deprecated")),
        ];
        changes.extend(gains.into_iter().flatten().map(|change| change.with_version(version.api)));
    }
    changes.extend(match (old.has_webhook(), new.has_webhook()) {
        (false, true) => Some(create_note("conversion", "a webhook now converts between versions")),
        (true, false) => Some(create_note("conversion", "the conversion webhook is gone")),
        _ => None,
    });
    changes
}

/// Returns the change for removing the old `version`, or `None` if that affects no client or stored
/// object. `is_listed` is whether the new CRD still lists `version`.
fn create_version_removal(version: ComparedVersion, is_listed: bool) -> Option<Change> {
    let orphans_objects = version.is_stored && !is_listed;
    let (message, advice) = match (orphans_objects, version.is_served) {
        (true, _) => (
            "the version is gone, but objects may be stored in it",
            "The server rejects the CRD until you rewrite those objects, and remove the version \
             from `status.storedVersions`.",
        ),
        (false, true) => (
            if is_listed { "the version is no longer served" } else { "the version is gone" },
            match version.is_deprecated {
                true => "Accept this once no client uses it, and no object is stored in it.",
                false => "Mark it `deprecated` for a release first, and migrate its objects.",
            },
        ),
        (false, false) => return None,
    };
    Some(create_removal("", message).with_advice(advice))
}

/// Returns the names and the scope by which clients address `crd`, with the server's defaults.
fn list_identifiers(crd: &ComparedCrd) -> [(&'static str, String); 6] {
    let spec = &crd.solver_crd.get_definition().spec;
    let names = &spec.names;
    [
        ("group", spec.group.clone()),
        ("plural", names.plural.clone()),
        ("kind", names.kind.clone()),
        ("singular", names.resolve_singular()),
        ("listKind", names.resolve_list_kind()),
        ("scope", spec.scope.clone()),
    ]
}

fn compare_subresources(old: ServedVersion, new: ServedVersion) -> Vec<Change> {
    let (old, new, mut changes) = (old.subresources, new.subresources, Vec::new());
    changes.extend(match (&old.status, &new.status) {
        (Some(_), None) => Some(create_removal("status", "the status subresource is gone")),
        (None, Some(_)) => Some(create_addition(
            "status",
            "the status subresource is new, so only writes to `/status` change the status",
        )),
        _ => None,
    });
    changes.extend(match (&old.scale, &new.scale) {
        (Some(_), None) => Some(create_removal("scale", "the scale subresource is gone")),
        (None, Some(_)) => Some(create_addition(
            "scale",
            "the scale subresource is new, so replicas must be from 0 to 2147483647",
        )),
        (Some(old), Some(new))
            if (&old.spec_replicas_path, &old.status_replicas_path)
                != (&new.spec_replicas_path, &new.status_replicas_path)
                || !old.label_selector_path.is_empty()
                    && old.label_selector_path != new.label_selector_path =>
        {
            Some(create_removal("scale", "the scale subresource reads other fields"))
        }
        _ => None,
    });
    changes
}

fn compare_name_lists(noun: &str, old: &[String], new: &[String]) -> Vec<Change> {
    let subject = |name| format!("{}={name}", noun.replace(' ', "-"));
    let removed_entries = old.iter().filter(|name| !new.contains(name));
    let removed_entries = removed_entries
        .map(|name| create_removal(&subject(name), format!("the {noun} `{name}` is gone")));
    let added_entries = new.iter().filter(|name| !old.contains(name));
    removed_entries
        .chain(
            added_entries.map(|name| {
                create_addition(&subject(name), &format!("the {noun} `{name}` is new"))
            }),
        )
        .collect()
}

fn create_removal(subject: &str, message: impl std::fmt::Display) -> Change {
    Change::from_subject(ChangeKind::Removed, subject, message)
}

fn create_addition(subject: &str, message: &str) -> Change {
    Change::from_subject(ChangeKind::Added, subject, message)
}

fn create_note(subject: &str, message: &str) -> Change {
    Change::from_subject(ChangeKind::Note, subject, message)
}
