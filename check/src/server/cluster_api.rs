//! Validates and converts the schemas of ClusterClass variables.

use super::schema::{self, DecodedSchema};
use crate::diagnostics::path::{LazyPath, PathStep};
use crate::diagnostics::violation::{
    QuotedString, Reason, ViolationReport, Violations, annotate_accepted_from,
};
use crate::input;
use crate::release::{FeatureSet, Release};
use serde::Serialize;
use std::collections::HashSet;
use structural_schema_types::Schema;

const MAX_ROOT_PATTERN_LENGTH: usize = 512;
const MAX_ROOT_ENUM_MEMBERS: usize = 100;

/// Validates the name and the schema of each of `variables` on `release`.
pub(crate) fn validate_variables<N: AsRef<str>, S: Serialize>(
    variables: impl IntoIterator<Item = (N, S)>,
    release: Release,
) -> Result<(), Violations> {
    let variables: Vec<_> = variables.into_iter().collect();
    annotate_accepted_from(release, |features| {
        let (list, mut report, mut seen) = (
            LazyPath::from_location(&"spec.variables"),
            ViolationReport::default(),
            HashSet::new(),
        );
        for (index, (name, schema)) in variables.iter().enumerate() {
            let (name, variable) = (name.as_ref(), list.join_index(index));
            let path = variable.join_field("name");
            match name {
                "" => report.add_required(path, "a variable requires a name"),
                "builtin" => report.add_invalid(path, "`builtin` is reserved"),
                _ if name.contains('.') => report
                    .add_invalid(path, format_args!("{} may not have a dot", QuotedString(name))),
                _ if !seen.insert(name) => {
                    report.add_invalid(path, format_args!("{} is a duplicate", QuotedString(name)))
                }
                _ => {}
            }
            let path = variable.join_location(&"schema.openAPIV3Schema");
            input::read_document(schema)?.process_value(|schema| {
                validate_variable_schema(schema, features, &path, &mut report)
            })?;
        }
        report.into_result()
    })
}

fn validate_variable_schema(
    raw: serde_json::Value,
    features: FeatureSet,
    path: &LazyPath,
    report: &mut ViolationReport,
) -> Result<(), Violations> {
    let mut decoded = schema::decode_schema(raw, path)?;
    // Unlike a CRD, a variable may use `uniqueItems`.
    decoded.schema.change_each(&mut |node| node.unique_items = false);
    let DecodedSchema { schema, unknown_keywords: discarded, .. } =
        schema::validate_decoded_standalone(decoded, features, path, report);
    // `x-metadata` is Cluster API's own keyword.
    let metadata_keyword = PathStep::Field("x-metadata".to_owned());
    for unknown in discarded
        .violations()
        .iter()
        .filter(|unknown| unknown.path.last() != Some(&metadata_keyword))
    {
        report.add_violation(unknown.to_location(), unknown.reason, &unknown.message);
    }
    reject_unsupported_keywords(&schema, path, report);
    validate_root_limits(&schema, path, report);
    Ok(())
}

/// Enforces the limits of the ClusterClass CRD, which has no schema for the nodes below `root`.
fn validate_root_limits(root: &Schema, path: &LazyPath, report: &mut ViolationReport) {
    let mut check_length = |text: Option<&str>, limit: usize, path: &LazyPath| {
        let length = text.map_or(0, |text| text.chars().count());
        if length > limit {
            let message =
                format_args!("has {length} characters, but Cluster API allows {limit} at the root");
            report.add_violation(path, Reason::TooLong, message);
        }
    };
    check_length(root.description.as_deref(), 4096, &path.join_field("description"));
    check_length(root.format.as_deref(), 32, &path.join_field("format"));
    check_length(root.pattern.as_deref(), MAX_ROOT_PATTERN_LENGTH, &path.join_field("pattern"));
    let (required, rules) =
        (path.join_field("required"), path.join_field("x-kubernetes-validations"));
    for (index, name) in root.required.iter().enumerate() {
        check_length(Some(name), 256, &required.join_index(index));
    }
    for (index, rule) in root.validations.iter().enumerate() {
        let path = rules.join_index(index);
        check_length(Some(&rule.rule), 4096, &path.join_field("rule"));
        check_length(rule.message.as_deref(), 512, &path.join_field("message"));
        check_length(
            rule.message_expression.as_deref(),
            1024,
            &path.join_field("messageExpression"),
        );
        check_length(rule.field_path.as_deref(), 512, &path.join_field("fieldPath"));
    }
    for (path, count, limit) in [
        (path.join_field("enum"), root.enum_.len(), MAX_ROOT_ENUM_MEMBERS),
        (required, root.required.len(), 1000),
        (rules, root.validations.len(), 100),
    ] {
        if count > limit {
            let message =
                format_args!("has {count} items, but Cluster API allows {limit} at the root");
            report.add_violation(path, Reason::TooMany, message);
        }
    }
}

/// Moves a `pattern` or an `enum` that exceeds its limit from `root` into an `allOf`, which has no
/// limits and accepts the same values.
fn move_oversized_keywords(root: &mut Schema) {
    let mut branch = Schema {
        pattern: root.pattern.take_if(|pattern| pattern.chars().count() > MAX_ROOT_PATTERN_LENGTH),
        ..Schema::default()
    };
    if root.enum_.len() > MAX_ROOT_ENUM_MEMBERS {
        branch.enum_ = std::mem::take(&mut root.enum_);
    }
    if branch != Schema::default() {
        root.all_of.push(branch);
    }
}

/// Converts `schema` to the keywords that Cluster API supports.
pub(crate) fn convert_schema(schema: &Schema) -> Result<Schema, Violations> {
    input::read_document(schema)?.process_value(|schema| {
        let path = LazyPath::from_location(&schema::STANDALONE_ROOT);
        let mut converted = schema::decode_schema(schema, &path)?.schema;
        converted.change_each(&mut |node| {
            (node.nullable, node.title, node.list_type, node.map_type) = (false, None, None, None);
            node.list_map_keys.clear();
        });
        move_oversized_keywords(&mut converted);
        let mut report = ViolationReport::default();
        validate_root_limits(&converted, &path, &mut report);
        reject_unsupported_keywords(&converted, &path, &mut report);
        report.into_result().map(|()| converted)
    })
}

fn reject_unsupported_keywords(node: &Schema, path: &LazyPath, report: &mut ViolationReport) {
    let is_not_i64 = |bound: f64| bound.fract() != 0.0 || bound.abs() >= i64::MAX as f64;
    let unsupported = [
        ("nullable", node.nullable, "this keyword"),
        ("title", node.title.is_some(), "this keyword"),
        ("multipleOf", node.multiple_of.is_some(), "this keyword"),
        ("externalDocs", node.external_docs.is_some(), "this keyword"),
        ("x-kubernetes-embedded-resource", node.embedded_resource, "this keyword"),
        ("x-kubernetes-list-type", node.list_type.is_some(), "this keyword"),
        ("x-kubernetes-list-map-keys", !node.list_map_keys.is_empty(), "this keyword"),
        ("x-kubernetes-map-type", node.map_type.is_some(), "this keyword"),
        ("minimum", node.minimum.is_some_and(is_not_i64), "a bound that is not a 64-bit integer"),
        ("maximum", node.maximum.is_some_and(is_not_i64), "a bound that is not a 64-bit integer"),
        (
            "additionalProperties",
            node.additional_properties.is_some() && node.values().is_none(),
            "a boolean here",
        ),
    ];
    for (keyword, _, description) in unsupported.into_iter().filter(|(_, is_used, _)| *is_used) {
        report.add_violation(
            path.join_field(keyword),
            Reason::NotSupported,
            format_args!("Cluster API does not support {description}"),
        );
    }
    for (index, rule) in node.validations.iter().enumerate() {
        if rule.optional_old_self.is_some() {
            let rules = path.join_field("x-kubernetes-validations");
            report.add_violation(
                rules.join_index(index).join_field("optionalOldSelf"),
                Reason::NotSupported,
                "Cluster API does not support this field",
            );
        }
    }
    node.children()
        .chain(node.branches())
        .for_each(|(step, child)| reject_unsupported_keywords(child, &path.join(step), report));
}
