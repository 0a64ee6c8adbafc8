//! Decodes a CRD and validates it in the server's order.

mod conversion;
mod definition;
mod names;
pub(crate) mod unknown_fields;
mod update;
mod version;

pub(crate) use definition::{CrdSpec, CrdVersion, PrinterColumn, ScaleSubresource, Subresources};
pub(crate) use update::{OldCrd, list_stored_versions};

use super::rules::cost_limits::CostReport;
use super::rules::{CompileOptions, RuleTree};
use super::schema::{self, DecodedSchema, RootKind};
use super::value::metadata;
use super::value::required_passes::RequiredPasses;
use crate::diagnostics::path::{AliasedLocation, FieldPath, LazyPath, Location, PathStep};
use crate::diagnostics::violation::{Reason, ViolationReport, Violations, annotate_accepted_from};
use crate::input::{self, into_fields, size};
use crate::release::{Feature, FeatureSet, Release};
use serde::Serialize;
use serde_json::Value;
use structural_schema_types::Schema;

/// A decoded CRD and its validation results.
pub(crate) struct CrdAnalysis {
    pub definition: CrdDefinition,
    pub metadata: Value,
    pub findings: CrdFindings,
    /// The result of etcd's size check, which the server runs last.
    pub size_result: Result<(), Violations>,
}

#[derive(Default)]
pub(crate) struct CrdFindings {
    /// All violations except those of cost limits, which are in `costs`.
    pub violations: ViolationReport,
    pub costs: CostReport,
    pub unknown_keywords: ViolationReport,
    /// The fields that this release silently drops and a later release stores.
    pub dropped_fields: ViolationReport,
}

/// The parts of a CRD that object validation needs.
pub(crate) struct CrdDefinition {
    pub spec: CrdSpec,
    /// One schema for each version, or a single one if all versions have the same schema.
    pub schemas: Vec<Option<VersionSchema>>,
}

pub(crate) struct VersionSchema {
    pub location: AliasedLocation<String, FieldPath>,
    pub root: Schema,
    pub rules: RuleTree,
    pub required_passes: RequiredPasses,
}

impl CrdDefinition {
    pub fn get_schema(&self, version: usize) -> Option<&VersionSchema> {
        self.schemas.get(version).or(self.schemas.first())?.as_ref()
    }

    /// Returns the schema of the storage version, or `None` if a webhook converts objects before
    /// they are stored.
    pub fn get_storage_schema(&self) -> Option<&VersionSchema> {
        let has_webhook = self
            .spec
            .conversion
            .as_ref()
            .is_some_and(|conversion| conversion.strategy == "Webhook");
        self.get_schema(
            self.spec
                .versions
                .iter()
                .position(|version| version.storage)
                .filter(|_| !has_webhook)?,
        )
    }
}

impl CrdFindings {
    /// Takes the keywords and fields that the server silently ignores.
    pub fn take_ignored_fields(&mut self) -> ViolationReport {
        let mut ignored = std::mem::take(&mut self.unknown_keywords);
        ignored.append(std::mem::take(&mut self.dropped_fields));
        ignored
    }
}

impl CrdAnalysis {
    pub fn into_definition(self) -> Result<CrdDefinition, Violations> {
        let (definition, validity) = self.into_parts();
        validity.map(|()| definition)
    }

    /// Returns the definition, valid or not, and the result of its validation.
    pub fn into_parts(self) -> (CrdDefinition, Result<(), Violations>) {
        let CrdFindings { mut violations, costs, .. } = self.findings;
        violations.append(costs.limit_violations);
        (self.definition, violations.into_result().and(self.size_result))
    }
}

/// Validates `crd` as a create request, or as an update of `old`.
pub(crate) fn analyze_crd(
    crd: Value,
    features: FeatureSet,
    old: Option<&OldCrd>,
) -> Result<CrdAnalysis, Violations> {
    let size_result = size::check_storage_size(&crd);
    let mut crd =
        into_fields(crd, AliasedLocation { server_field: "the CRD", location: LazyPath::ROOT })?;
    for (name, expected) in
        [("apiVersion", "apiextensions.k8s.io/v1"), ("kind", "CustomResourceDefinition")]
    {
        if crd
            .get(name)
            .is_some_and(|actual| !actual.is_null() && actual != "" && actual != expected)
        {
            return Err(Violations::from_decode_error(
                name,
                format_args!("`{expected}` is expected"),
            ));
        }
    }
    let mut take = |name| crd.remove(name).unwrap_or_default();
    let mut original_metadata = take("metadata");
    metadata::coerce_metadata(&mut original_metadata, &LazyPath::new("metadata"), &mut |_| {})?;
    let mut metadata = original_metadata.clone();
    metadata::prepare_for_create(&mut metadata, false);
    let mut spec = Value::Object(into_fields(take("spec"), "spec")?);
    let raw_schemas = take_schemas(&mut spec);
    let mut spec: CrdSpec = input::decode_struct(spec, "spec")?;

    let mut findings = CrdFindings::default();
    drop_selectable_fields(&mut spec, features, &mut findings.dropped_fields);
    names::validate_identity(&metadata, &spec, &mut findings.violations);
    conversion::validate_conversion(&spec, &mut findings.violations);
    if let Some(old) = old {
        old.validate_identity(&original_metadata)?;
        old.validate_changes(&spec, features, &mut findings.violations);
    }
    let decoded = decode_schemas(raw_schemas, &mut findings.unknown_keywords)?;
    let is_shared = decoded.len() == 1;
    let check = |(index, decoded): (usize, Option<_>)| {
        let versions = if is_shared { &spec.versions[..] } else { &spec.versions[index..=index] };
        Some(validate_version_schema(decoded?, versions, features, old, &mut findings))
    };
    let schemas = decoded.into_iter().enumerate().map(check).collect();
    let definition = CrdDefinition { spec, schemas };
    version::validate_versions(&definition, &mut findings.violations);
    Ok(CrdAnalysis { definition, metadata: original_metadata, findings, size_result })
}

/// Reports the fields of `crd` that strict field validation rejects.
pub(crate) fn find_unknown_fields(
    mut crd: Value,
    features: FeatureSet,
) -> Result<ViolationReport, Violations> {
    let mut report = unknown_fields::find_unknown_outside_schemas(&crd, features)?;
    let versions =
        crd.pointer_mut("/spec/versions").and_then(Value::as_array_mut).into_iter().flatten();
    for (index, version) in versions.enumerate() {
        let decoded = schema::decode_schema(
            take_schema(version),
            &LazyPath::from_location(&build_schema_location(index, false)),
        )?;
        // The server has custom decoders for these two keywords, which ignore unknown fields even
        // in strict mode.
        let is_lenient = |step: &PathStep| match step {
            PathStep::Field(name) => name == "items" || name == "additionalProperties",
            _ => false,
        };
        for unknown in decoded
            .unknown_keywords
            .violations()
            .iter()
            .filter(|unknown| !unknown.path.iter().any(is_lenient))
        {
            report.add_violation(unknown.to_location(), Reason::UnknownField, &unknown.message);
        }
    }
    Ok(report)
}

/// Returns the schema location of `version`. The server reports a shared schema under
/// `spec.validation`.
fn build_schema_location(version: usize, is_shared: bool) -> AliasedLocation<String, FieldPath> {
    let version_path = format!("spec.versions[{version}].schema.openAPIV3Schema");
    AliasedLocation {
        location: version_path.to_field_path(),
        server_field: if is_shared {
            "spec.validation.openAPIV3Schema".to_owned()
        } else {
            version_path
        },
    }
}

fn drop_selectable_fields(spec: &mut CrdSpec, features: FeatureSet, dropped: &mut ViolationReport) {
    for (index, version) in spec.versions.iter_mut().enumerate() {
        if !version.selectable_fields.is_empty() && !features.has_feature(Feature::SelectableFields)
        {
            version.selectable_fields.clear();
            dropped.add_unavailable_field(
                LazyPath::from_location(&"spec.versions")
                    .join_index(index)
                    .join_field("selectableFields"),
                Feature::SelectableFields,
            );
        }
    }
}

fn take_schema(version: &mut Value) -> Value {
    version.pointer_mut("/schema/openAPIV3Schema").map_or_default(Value::take)
}

/// Takes each version's schema out of `spec`, or only one if they are all equal.
fn take_schemas(spec: &mut Value) -> Vec<Value> {
    let versions = spec.get_mut("versions").and_then(Value::as_array_mut).into_iter().flatten();
    let mut schemas: Vec<Value> = versions.map(take_schema).collect();
    if schemas.array_windows().all(|[left, right]| left == right) {
        schemas.truncate(1);
    }
    schemas
}

/// A version's schema that is decoded but not yet validated.
struct UncheckedSchema {
    location: AliasedLocation<String, FieldPath>,
    decoded: DecodedSchema,
    /// The violations of the root that apply only if the version has the status subresource.
    status_violations: ViolationReport,
}

impl UncheckedSchema {
    fn new(raw: Value, location: AliasedLocation<String, FieldPath>) -> Result<Self, Violations> {
        let (path, mut status_violations) =
            (LazyPath::from_location(&location), ViolationReport::default());
        version::validate_root_for_status(&raw, &path, &mut status_violations);
        Ok(UncheckedSchema {
            decoded: schema::decode_schema(raw, &path)?,
            location,
            status_violations,
        })
    }
}

/// Decodes each schema in `raw`, and returns only one if all are equivalent after decoding.
fn decode_schemas(
    raw: Vec<Value>,
    unknown_keywords: &mut ViolationReport,
) -> Result<Vec<Option<UncheckedSchema>>, Violations> {
    let (is_shared, first) = (raw.len() == 1, raw.first().filter(|_| raw.len() > 1).cloned());
    let mut schemas = Vec::new();
    for (index, raw) in raw.into_iter().enumerate() {
        let mut schema = (!raw.is_null())
            .then(|| UncheckedSchema::new(raw, build_schema_location(index, is_shared)))
            .transpose()?;
        unknown_keywords.append(
            schema
                .as_mut()
                .map_or_default(|schema| std::mem::take(&mut schema.decoded.unknown_keywords)),
        );
        schemas.push(schema);
    }
    let are_equivalent = |pair: &[Option<UncheckedSchema>]| match pair {
        [Some(left), Some(other)] => left.decoded.is_equivalent(&other.decoded),
        _ => false,
    };
    match first.filter(|_| schemas.windows(2).all(are_equivalent)) {
        Some(first) => Ok(vec![Some(UncheckedSchema::new(first, build_schema_location(0, true))?)]),
        None => Ok(schemas),
    }
}

fn validate_version_schema(
    UncheckedSchema { location, mut decoded, status_violations }: UncheckedSchema,
    versions: &[CrdVersion],
    features: FeatureSet,
    old: Option<&OldCrd>,
    findings: &mut CrdFindings,
) -> VersionSchema {
    let path = LazyPath::from_location(&location);
    if versions.iter().any(|version| version.subresources.status.is_some()) {
        findings.violations.append(status_violations);
    }
    if decoded.schema.nullable {
        findings.violations.add_forbidden(path.join_field("nullable"), "the root cannot be null");
    }
    schema::drop_optional_old_self(
        &mut decoded.schema,
        features,
        &path,
        &mut findings.dropped_fields,
    );
    let options = old.map_or(CompileOptions::new(features), |old| {
        old.build_compile_options(&decoded.schema, versions, features)
    });
    let rules = schema::validate_schema(
        &mut decoded,
        RootKind::Resource,
        options,
        &path,
        &mut findings.violations,
        &mut findings.costs,
    );
    VersionSchema {
        location,
        required_passes: RequiredPasses::from_schema(&decoded.schema),
        root: decoded.schema,
        rules,
    }
}

/// Reads `crd`, validates it as a create request, and passes the analysis to `callback`.
pub(crate) fn read_and_analyze<T>(
    crd: &(impl Serialize + ?Sized),
    features: FeatureSet,
    callback: impl FnOnce(CrdAnalysis) -> Result<T, Violations>,
) -> Result<T, Violations> {
    input::read_document(crd)?.process_value(|crd| callback(analyze_crd(crd, features, None)?))
}

/// Validates `crd` on `release`, ignoring the metadata that a server sets.
pub(crate) fn validate_crd(
    crd: &(impl Serialize + ?Sized),
    release: Release,
) -> Result<(), Violations> {
    annotate_accepted_from(release, |features| {
        read_and_analyze(crd, features, |analysis| analysis.into_definition().map(drop))
    })
}

/// Runs strict field validation of `crd` on `release`.
pub(crate) fn validate_crd_fields(
    crd: &(impl Serialize + ?Sized),
    release: Release,
) -> Result<(), Violations> {
    annotate_accepted_from(release, |features| {
        input::read_document(crd)?
            .process_value(|crd| find_unknown_fields(crd, features)?.into_result())
    })
}

/// Returns the oldest release that accepts `crd` without dropping a field, or else the violations
/// on the newest release.
pub(crate) fn find_oldest_release(crd: &(impl Serialize + ?Sized)) -> Result<Release, Violations> {
    let mut release = Release::OLDEST;
    loop {
        let (result, next) = release.record_next_difference(|features| {
            read_and_analyze(crd, features, |mut analysis| {
                let dropped = std::mem::take(&mut analysis.findings.dropped_fields);
                analysis.into_definition().and_then(|_| dropped.into_result())
            })
        });
        match (result, next) {
            (Ok(()), _) => return Ok(release),
            (Err(_), Some(next)) => release = next,
            (Err(violations), None) if release == Release::NEWEST => return Err(violations),
            (Err(_), None) => release = Release::NEWEST,
        }
    }
}
