//! One side of a comparison: a valid CRD, and the role of each of its versions.

use crate::diagnostics::violation::Violations;
use crate::release::Release;
use crate::server::checker::Checker;
use crate::server::crd::list_stored_versions;
use crate::server::value::prune::prune_unknown_fields;
use crate::server::value::required_passes::RequiredPasses;
use crate::solver::{ServedVersion, SolverCrd};
use serde_json::Value;
use structural_schema_types::{AdditionalProperties, Schema};

pub(super) struct ComparedCrd {
    /// The CRD with all versions served, so that objects can be generated for each.
    pub solver_crd: SolverCrd,
    /// The names in `status.storedVersions`, and that of the storage version.
    stored_versions: Vec<String>,
    /// Whether the original CRD serves each version.
    served_flags: Vec<bool>,
    document: Value,
    release: Release,
}

#[derive(Clone, Copy)]
pub(super) struct ComparedVersion<'c> {
    pub api: ServedVersion<'c>,
    pub is_served: bool,
    pub is_storage: bool,
    /// Whether objects may be stored in this version.
    pub is_stored: bool,
    pub is_deprecated: bool,
}

impl ComparedCrd {
    pub fn new(document: Value, release: Release) -> Result<Self, Violations> {
        let checker = Checker::from_crd(&document, release)?;
        let spec = &checker.definition.spec;
        Ok(ComparedCrd {
            stored_versions: list_stored_versions(&document["status"], spec),
            served_flags: spec.versions.iter().map(|version| version.served).collect(),
            solver_crd: serve_all_versions(checker),
            document,
            release,
        })
    }

    pub fn has_webhook(&self) -> bool {
        self.solver_crd.get_definition().get_storage_schema().is_none()
    }

    pub fn iter_versions(&self) -> impl Iterator<Item = ComparedVersion<'_>> {
        self.solver_crd.iter_served_versions().map(|api| {
            let version = &self.solver_crd.get_definition().spec.versions[api.index];
            ComparedVersion {
                api,
                is_served: self.served_flags[api.index],
                is_storage: version.storage,
                is_stored: self.stored_versions.contains(&version.name),
                is_deprecated: version.deprecated,
            }
        })
    }

    pub fn find_version(&self, name: &str) -> Option<ComparedVersion<'_>> {
        self.iter_versions().find(|version| version.api.name == name)
    }

    pub fn get_storage_version(&self) -> ComparedVersion<'_> {
        self.iter_versions().find(|version| version.is_storage).expect("the CRD is valid")
    }

    /// Returns this CRD with the defaults of `stored_version` in every version. This models a read
    /// of an object stored in `stored_version`: each version prunes the object, but only
    /// `stored_version` applies defaults.
    pub fn build_read_view(&self, stored_version: &str) -> SolverCrd {
        let mut checker =
            Checker::from_crd(&self.document, self.release).expect("the CRD is valid");
        let stored_schema =
            self.find_version(stored_version).map(|version| version.api.root.schema);
        for schema in checker.definition.schemas.iter_mut().flatten() {
            replace_defaults(&mut schema.root, stored_schema);
            schema.required_passes = RequiredPasses::from_schema(&schema.root);
        }
        serve_all_versions(checker)
    }
}

fn serve_all_versions(mut checker: Checker) -> SolverCrd {
    checker.definition.spec.versions.iter_mut().for_each(|version| version.served = true);
    SolverCrd::new(checker)
}

/// Replaces the defaults of `target` and its descendants with those of `source`.
fn replace_defaults(target: &mut Schema, source: Option<&Schema>) {
    let mut default = source.and_then(|source| source.default.clone());
    if let Some(default) = &mut default {
        prune_unknown_fields(target, default, false, &mut |_| {});
    }
    target.default = default;
    for (name, field) in &mut target.properties {
        replace_defaults(field, source.and_then(|source| source.properties.get(name)));
    }
    if let Some(items) = &mut target.items {
        replace_defaults(items, source.and_then(|source| source.items.as_deref()));
    }
    if let Some(AdditionalProperties::Schema(values)) = &mut target.additional_properties {
        replace_defaults(values, source.and_then(Schema::values));
    }
}
