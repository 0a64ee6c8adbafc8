//! Validates a CRD's versions: their names, subresources, printer columns and selectable fields.

use super::CrdDefinition;
use super::definition::{CrdVersion, PrinterColumn, ScaleSubresource, SelectableField};
use crate::diagnostics::json_path;
use crate::diagnostics::path::{AliasedLocation, LazyPath, Location, PathStep};
use crate::diagnostics::violation::{Reason, ViolationReport};
use serde_json::Value;
use std::collections::HashSet;
use structural_schema_types::name_syntax;
use structural_schema_types::server::{COLUMN_FORMATS, COLUMN_TYPES, MAX_SELECTABLE_FIELDS};
use structural_schema_types::{Schema, Type};

const MAX_WARNING_BYTES: usize = 256;

pub(super) fn validate_versions(definition: &CrdDefinition, report: &mut ViolationReport) {
    let versions = &definition.spec.versions;
    validate_version_list(versions, report);
    for (index, version) in versions.iter().enumerate() {
        let list = LazyPath::from_location(&"spec.versions");
        let path = list.join_index(index);
        report.add_name_error(
            path.join_field("name"),
            &version.name,
            name_syntax::validate_dns1035_label(&version.name),
        );
        validate_deprecation(version, &path.join_field("deprecationWarning"), report);
        if definition.get_schema(index).is_none() {
            report.add_required(
                path.join_location(&"schema.openAPIV3Schema"),
                "every version requires a schema",
            );
        }
    }
    for (index, path) in list_reported_locations(versions, |version| &version.subresources) {
        if let Some(scale) = &versions[index].subresources.scale {
            validate_scale(
                scale,
                &LazyPath::from_location(&path).join_location(&"subresources.scale"),
                report,
            );
        }
    }
    for (index, path) in
        list_reported_locations(versions, |version| &version.additional_printer_columns)
    {
        for (index, column) in versions[index].additional_printer_columns.iter().enumerate() {
            validate_column(
                column,
                &LazyPath::from_location(&path)
                    .join_field("additionalPrinterColumns")
                    .join_index(index),
                report,
            );
        }
    }
    let selectable = list_reported_locations(versions, |version| &version.selectable_fields);
    for (index, path) in
        selectable.iter().filter(|(index, _)| !versions[*index].selectable_fields.is_empty())
    {
        let version = LazyPath::from_location(path);
        let path = version.join_field("selectableFields");
        match definition.get_schema(*index) {
            // The server hoists whatever all versions share to `spec`, and requires the selectable
            // fields and the schema at the same level.
            Some(schema) if selectable.len() == definition.schemas.len() => {
                validate_selectable_fields(
                    &versions[*index].selectable_fields,
                    &schema.root,
                    &path,
                    report,
                );
            }
            _ => report.add_invalid(
                path,
                "the versions must share both their schema and these fields, or neither",
            ),
        }
    }
}

/// Returns the index and the reported location of each version in which the server validates
/// `get_field`.
///
/// If that field is equal in all `versions`, the server validates it once and reports it under
/// `spec`.
fn list_reported_locations<T: PartialEq>(
    versions: &[CrdVersion],
    get_field: fn(&CrdVersion) -> &T,
) -> Vec<(usize, impl Location + use<T>)> {
    let is_shared =
        versions.array_windows().all(|[left, right]| get_field(left) == get_field(right));
    let create_location = |index| {
        let version_path = format!("spec.versions[{index}]");
        (
            index,
            AliasedLocation {
                location: version_path.to_field_path(),
                server_field: if is_shared { "spec".to_owned() } else { version_path },
            },
        )
    };
    (0..versions.len()).take(if is_shared { 1 } else { usize::MAX }).map(create_location).collect()
}

fn validate_version_list(versions: &[CrdVersion], report: &mut ViolationReport) {
    if versions.iter().map(|version| &version.name).collect::<HashSet<_>>().len() < versions.len() {
        report.add_invalid("spec.versions", "two versions have the same name");
    }
    let stored: Vec<_> =
        versions.iter().filter(|version| version.storage).map(|version| &version.name).collect();
    if stored.len() != 1 {
        report.add_invalid(
            "spec.versions",
            format_args!("one version must have `storage: true`, but {} do", stored.len()),
        );
    }
    if stored.first().is_none_or(|first| stored.iter().any(|name| name != first)) {
        report.add_invalid(
            AliasedLocation { server_field: "status.storedVersions", location: "spec.versions" },
            "cannot be initialized without a single storage version",
        );
    }
    if let Some(first) = versions.first().filter(|first| !first.name.is_empty()) {
        report.add_name_error(
            AliasedLocation { server_field: "spec.version", location: "spec.versions[0].name" },
            &first.name,
            name_syntax::validate_dns1035_label(&first.name),
        );
    }
}

fn validate_deprecation(version: &CrdVersion, path: &LazyPath, report: &mut ViolationReport) {
    let Some(warning) = &version.deprecation_warning else { return };
    let is_unprintable = |c: char| c.is_control() || c.is_whitespace() && c != ' ';
    if !version.deprecated {
        report.add_invalid(path, "only allowed with `deprecated: true`");
    } else if !(1..=MAX_WARNING_BYTES).contains(&warning.len()) || warning.contains(is_unprintable)
    {
        report.add_invalid(
            path,
            format_args!("must be 1 to {MAX_WARNING_BYTES} bytes of printable text"),
        );
    }
}

/// Reports a `root` that is not an object, or that has a keyword which constrains `status` together
/// with other fields, because the server validates `status` separately.
///
/// `root` is the raw schema, because even an empty list is rejected.
pub(super) fn validate_root_for_status(
    root: &Value,
    path: &LazyPath,
    report: &mut ViolationReport,
) {
    const FORBIDDEN_KEYWORDS: &str = "nullable default enum minProperties maxProperties \
         additionalProperties allOf anyOf oneOf not id $schema $ref definitions dependencies \
         patternProperties additionalItems x-kubernetes-embedded-resource \
         x-kubernetes-int-or-string x-kubernetes-list-type x-kubernetes-list-map-keys \
         x-kubernetes-map-type";
    let is_set = |keyword: &&str| match (*keyword, &root[keyword]) {
        ("nullable" | "x-kubernetes-embedded-resource" | "x-kubernetes-int-or-string", flag) => {
            flag == true
        }
        ("id" | "$schema", Value::String(text)) => !text.is_empty(),
        (_, value) => !value.is_null(),
    };
    if root["type"].as_str().is_some_and(|type_| !matches!(type_, "" | "object")) {
        report.add_invalid(path.join_field("type"), "must be `object` with the status subresource");
    } else if let Some(keyword) = FORBIDDEN_KEYWORDS.split(' ').find(is_set) {
        report.add_invalid(
            path,
            format_args!("the root cannot have `{keyword}` with the status subresource"),
        );
    }
}

fn validate_scale(scale: &ScaleSubresource, path: &LazyPath, report: &mut ViolationReport) {
    for (field, source, prefix) in [
        ("specReplicasPath", &scale.spec_replicas_path, ".spec."),
        ("statusReplicasPath", &scale.status_replicas_path, ".status."),
    ] {
        validate_json_path(source, prefix, &path.join_field(field), report);
    }
    let selector = &scale.label_selector_path;
    if !selector.is_empty() && !selector.starts_with(".spec.") && !selector.starts_with(".status.")
    {
        report.add_invalid(
            path.join_field("labelSelectorPath"),
            "must begin with `.spec.` or `.status.`",
        );
    }
}

fn validate_json_path(source: &str, prefix: &str, path: &LazyPath, report: &mut ViolationReport) {
    if !source.starts_with(prefix) {
        let reason = if source.is_empty() { Reason::Required } else { Reason::Invalid };
        report.add_violation(
            path,
            reason,
            format_args!("must be a path that begins with `{prefix}`"),
        );
    }
}

fn validate_column(column: &PrinterColumn, path: &LazyPath, report: &mut ViolationReport) {
    if column.name.is_empty() {
        report.add_required(path.join_field("name"), "a column requires a name");
    }
    if !COLUMN_TYPES.contains(&column.type_.as_str()) {
        let reason = if column.type_.is_empty() { Reason::Required } else { Reason::Invalid };
        report.add_violation(
            path.join_field("type"),
            reason,
            format_args!("must be one of {}", COLUMN_TYPES.join(", ")),
        );
    }
    if !column.format.is_empty() && !COLUMN_FORMATS.contains(&column.format.as_str()) {
        report.add_invalid(
            path.join_field("format"),
            format_args!("must be one of {}", COLUMN_FORMATS.join(", ")),
        );
    }
    validate_json_path(
        &column.json_path,
        ".",
        &path.join_location(&AliasedLocation { server_field: "JSONPath", location: "jsonPath" }),
        report,
    );
}

fn validate_selectable_fields(
    fields: &[SelectableField],
    root: &Schema,
    list_path: &LazyPath,
    report: &mut ViolationReport,
) {
    let mut seen = HashSet::new();
    for (index, SelectableField { json_path }) in fields.iter().enumerate() {
        let entry = list_path.join_index(index);
        let path = entry.join_field("jsonPath");
        match json_path::resolve_path(json_path, root, false) {
            _ if json_path.is_empty() => {
                report.add_required(path, "a selectable field requires a path")
            }
            Err(error) => report.add_invalid(path, error),
            Ok((steps, field)) => {
                if let Some(PathStep::Field(name) | PathStep::Key(name)) = steps.first()
                    && name == "metadata"
                {
                    report.add_invalid(path, "cannot refer to `metadata`");
                }
                if !matches!(field.type_, Some(Type::String | Type::Integer | Type::Boolean)) {
                    report.add_invalid(path, "must refer to a string, an integer or a boolean");
                }
                if !seen.insert(steps) {
                    report.add_violation(path, Reason::Duplicate, "this field is listed twice");
                }
            }
        }
    }
    if seen.len() > MAX_SELECTABLE_FIELDS {
        report.add_violation(
            list_path,
            Reason::TooMany,
            format_args!("at most {MAX_SELECTABLE_FIELDS} fields can be selectable"),
        );
    }
}
