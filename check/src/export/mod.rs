//! Exports a CRD as a Markdown reference, or as JSON Schema for editors.

mod json_schema;
mod json_types;
mod markdown;
mod portable_pattern;

use crate::diagnostics::violation::Violations;
use crate::release::Release;
use crate::server::crd::{self, CrdDefinition};
use serde::Serialize;
use serde_json::Value;
use std::path::PathBuf;

/// Generates a Markdown API reference for each served version of `crd`: fields, types, defaults,
/// limits and rule messages.
///
/// A union is listed as its variants. A repeated type or an unchanged version appears once. Text
/// from `crd` is escaped, so that it cannot become a heading or HTML, and only a URL becomes a
/// link. It fails if `crd` is invalid.
pub fn to_markdown(crd: &(impl Serialize + ?Sized)) -> Result<String, Violations> {
    export_definition(crd, markdown::write_reference)
}

/// The JSON Schema (draft 7) of one version of a resource.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JsonSchema {
    /// `<group>/<kind>_<version>.json` in lower case, the path that editor catalogs and kubeconform
    /// expect.
    pub path: PathBuf,
    /// The JSON Schema document.
    pub schema: Value,
}

/// Translates each served version of `crd` to JSON Schema, for completion and validation in an
/// editor.
///
/// A schema accepts every object that the server creates under strict field validation. It omits
/// the keywords that JSON Schema would evaluate differently, such as formats and CEL rules. It
/// fails if `crd` is invalid.
pub fn to_json_schemas(crd: &(impl Serialize + ?Sized)) -> Result<Vec<JsonSchema>, Violations> {
    export_definition(crd, |definition| {
        let (group, kind) = (&definition.spec.group, &definition.spec.names.kind);
        let schemas = iter_served_schemas(definition).map(|(version, root)| JsonSchema {
            path: PathBuf::from(group).join(format!("{kind}_{}.json", version.name).to_lowercase()),
            schema: json_schema::translate_resource(&definition.spec, version, root),
        });
        schemas.collect()
    })
}

/// Runs `export` on the definition of `crd`. The output is the same for every release, so `crd`
/// needs to be valid on only one.
fn export_definition<T>(
    crd: &(impl Serialize + ?Sized),
    export: impl Fn(&CrdDefinition) -> T,
) -> Result<T, Violations> {
    let export_on = |release: Release| {
        crd::read_and_analyze(crd, release.to_feature_set(), |analysis| {
            Ok(export(&analysis.into_definition()?))
        })
    };
    export_on(Release::default()).or_else(|violations: Violations| {
        crd::find_oldest_release(crd).and_then(export_on).or(Err(violations))
    })
}

fn iter_served_schemas(
    definition: &CrdDefinition,
) -> impl Iterator<Item = (&crd::CrdVersion, &crate::Schema)> {
    let served = definition.spec.versions.iter().enumerate().filter(|(_, version)| version.served);
    served.filter_map(|(index, version)| Some((version, &definition.get_schema(index)?.root)))
}
