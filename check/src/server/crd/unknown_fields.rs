//! Finds the unknown fields of a CRD outside its schemas.

use crate::diagnostics::path::LazyPath;
use crate::diagnostics::violation::{ViolationReport, Violations};
use crate::release::{Feature, FeatureSet};
use crate::server::value::metadata;
use serde_json::Value;
use structural_schema_types::server::METADATA_FIELDS;

/// Returns the space-separated field names of the object, or list of objects, stored under the key
/// `parent`.
fn get_known_fields(parent: &str) -> Option<&'static str> {
    Some(match parent {
        "" => "apiVersion kind metadata spec status",
        "spec" => "group names scope versions conversion preserveUnknownFields",
        "names" | "acceptedNames" => "plural singular shortNames kind listKind categories",
        "versions" => {
            "name served storage deprecated deprecationWarning schema subresources \
             additionalPrinterColumns selectableFields"
        }
        "schema" => "openAPIV3Schema",
        "subresources" => "status scale",
        "scale" => "specReplicasPath statusReplicasPath labelSelectorPath",
        "additionalPrinterColumns" => "name type format description priority jsonPath",
        "selectableFields" => "jsonPath",
        "conversion" => "strategy webhook",
        "webhook" => "clientConfig conversionReviewVersions",
        "clientConfig" => "url service caBundle",
        "service" => "namespace name path port",
        "status" => "conditions acceptedNames storedVersions observedGeneration",
        "conditions" => "type status lastTransitionTime reason message observedGeneration",
        _ => return None,
    })
}

pub(crate) fn find_unknown_outside_schemas(
    crd: &Value,
    features: FeatureSet,
) -> Result<ViolationReport, Violations> {
    let mut report = ViolationReport::default();
    report_unknown_fields(
        crd,
        get_known_fields("").unwrap_or_default(),
        features,
        &LazyPath::ROOT,
        &mut report,
    );
    let known_names = || METADATA_FIELDS.iter().map(|field| field.name).collect();
    if let Some(mut metadata) = crd.get("metadata").cloned() {
        metadata::coerce_metadata(&mut metadata, &LazyPath::new("metadata"), &mut |path| {
            report.add_unknown_field(path, known_names)
        })?;
    }
    Ok(report)
}

fn report_unknown_fields(
    value: &Value,
    known_names: &'static str,
    features: FeatureSet,
    path: &LazyPath,
    report: &mut ViolationReport,
) {
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        report_unknown_fields(item, known_names, features, &path.join_index(index), report);
    }
    for (name, field) in value.as_object().into_iter().flatten() {
        let is_unavailable =
            name == "selectableFields" && !features.has_feature(Feature::SelectableFieldsKnown);
        if is_unavailable || known_names.split(' ').all(|known_names| known_names != name) {
            report.add_unknown_field(path.join_field(name), || {
                known_names.split(' ').filter(|known_names| known_names != name).collect()
            });
        } else if let Some(inner) = get_known_fields(name) {
            // The `status` subresource has no fields.
            let inner = if name == "status" && !path.is_root() { "" } else { inner };
            report_unknown_fields(field, inner, features, &path.join_field(name), report);
        }
    }
}
