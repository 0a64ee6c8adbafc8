//! The server's validation of a schema, with one module for each group of checks.

mod decode;
mod defaults;
mod keywords;
mod lists;
mod structure;

pub(crate) use decode::{DecodedSchema, decode_schema};

use super::rules::cost_limits::{self, CostReport};
use super::rules::{CompileOptions, RuleTree};
use crate::diagnostics::path::{AliasedLocation, LazyPath, for_each_node};
use crate::diagnostics::violation::{ViolationReport, Violations};
use crate::release::{Feature, FeatureSet};
use serde_json::Value;
use structural_schema_types::{Schema, Type};

/// The path that messages use for the root of a schema outside a CRD.
pub(crate) const STANDALONE_ROOT: AliasedLocation<&str, &str> =
    AliasedLocation { server_field: "openAPIV3Schema", location: "" };

/// The kind of value that a schema's root describes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RootKind {
    /// A custom resource.
    Resource,
    /// A value of any type.
    Value,
}

/// Runs the server's validation stages in order. Like the server, it skips a stage that depends on
/// a failed one.
///
/// Cost limit violations are added to `costs`, and all others to `report`.
pub(crate) fn validate_schema(
    decoded: &mut DecodedSchema,
    root: RootKind,
    options: CompileOptions,
    path: &LazyPath,
    report: &mut ViolationReport,
    costs: &mut CostReport,
) -> RuleTree {
    let (schema, is_resource, features) =
        (&decoded.schema, root == RootKind::Resource, options.features);
    let initial_count = report.count();
    let is_valid = |report: &ViolationReport| {
        decoded.unsupported_keyword.is_none() && report.count() == initial_count
    };
    let mut rules = RuleTree::default();
    if is_valid(report) {
        structure::validate_structure(decoded, root, features, path, report);
    }
    if is_valid(report) {
        rules = RuleTree::compile_schema(schema, is_resource, options);
        defaults::validate_defaults(schema, &rules, root, features, path, report);
    }
    let mut node_violations = std::mem::take(&mut decoded.violations);
    keywords::validate_keywords(schema, root, path, &mut node_violations);
    if is_valid(report) {
        let schema_costs = cost_limits::check_rule_costs(
            &rules,
            schema,
            is_resource,
            options,
            &node_violations,
            path,
            report,
        );
        costs.rule_costs.extend(schema_costs.rule_costs);
        costs.limit_violations.append(schema_costs.limit_violations);
    }
    report.append(node_violations);
    if let Some(keyword) = decoded.unsupported_keyword.filter(|_| report.count() == initial_count) {
        report.add_invalid(path, format_args!("a structural schema cannot use `{keyword}`"));
    }
    rules
}

/// Removes `optionalOldSelf` from each rule of `schema` if `features` lacks it, and adds each
/// removal to `dropped`.
pub(crate) fn drop_optional_old_self(
    schema: &mut Schema,
    features: FeatureSet,
    path: &LazyPath,
    dropped: &mut ViolationReport,
) {
    if features.release >= Feature::OptionalOldSelf.get_first_release() {
        return;
    }
    for_each_node(schema, path, &mut |node, path| {
        for (index, rule) in node.validations.iter().enumerate() {
            if rule.optional_old_self.is_some() && !features.has_feature(Feature::OptionalOldSelf) {
                let rules = path.join_field("x-kubernetes-validations");
                dropped.add_unavailable_field(
                    rules.join_index(index).join_field("optionalOldSelf"),
                    Feature::OptionalOldSelf,
                );
            }
        }
    });
    schema.change_each(&mut |node| {
        node.validations.iter_mut().for_each(|rule| rule.optional_old_self = None)
    });
}

/// Decodes and validates `raw` as a schema outside a CRD. The caller reports the unknown keywords
/// in the result.
pub(crate) fn validate_standalone_schema(
    raw: Value,
    features: FeatureSet,
    path: &LazyPath,
    report: &mut ViolationReport,
) -> Result<DecodedSchema, Violations> {
    Ok(validate_decoded_standalone(decode_schema(raw, path)?, features, path, report))
}

/// Runs [`validate_standalone_schema`] on a schema that is already decoded.
pub(crate) fn validate_decoded_standalone(
    mut decoded: DecodedSchema,
    features: FeatureSet,
    path: &LazyPath,
    report: &mut ViolationReport,
) -> DecodedSchema {
    let mut costs = CostReport::default();
    drop_optional_old_self(&mut decoded.schema, features, path, &mut ViolationReport::default());
    validate_schema(
        &mut decoded,
        RootKind::Value,
        CompileOptions::new(features),
        path,
        report,
        &mut costs,
    );
    report.append(costs.limit_violations);
    decoded
}

/// Reports `schema` if its type is not `type_`, which `keyword` requires.
fn require_type(
    schema: &Schema,
    type_: Type,
    keyword: &str,
    path: &LazyPath,
    report: &mut ViolationReport,
) {
    let message = format_args!("must be `{}` where `{keyword}` is set", type_.name());
    match schema.type_ {
        None => report.add_required(path.join_field("type"), message),
        Some(other) if other != type_ => report.add_invalid(path.join_field("type"), message),
        Some(_) => {}
    }
}
