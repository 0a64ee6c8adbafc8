//! The checks that the server applies to every node, including those in junctors, regardless of
//! other violations.

use super::{RootKind, lists, require_type};
use crate::diagnostics::json_path;
use crate::diagnostics::path::LazyPath;
use crate::diagnostics::violation::ViolationReport;
use structural_schema_types::server::is_resource_field;
use structural_schema_types::{AdditionalProperties, Schema, Step, Type, ValidationRule};

/// The position of a node in its schema.
#[derive(Clone, Copy, Default)]
struct NodeContext {
    is_resource_root: bool,
    /// Whether the node is in a resource's `apiVersion`, `kind` or `metadata`.
    is_in_resource_field: bool,
    /// If the node may not have a default, the description of its position for the message.
    default_restriction: Option<&'static str>,
}

pub(super) fn validate_keywords(
    schema: &Schema,
    root: RootKind,
    path: &LazyPath,
    report: &mut ViolationReport,
) {
    validate_node(
        schema,
        NodeContext { is_resource_root: root == RootKind::Resource, ..NodeContext::default() },
        path,
        report,
    );
}

fn validate_node(
    node: &Schema,
    context: NodeContext,
    path: &LazyPath,
    report: &mut ViolationReport,
) {
    if let Some(context) = context.default_restriction.filter(|_| node.default.is_some()) {
        report.add_forbidden(
            path.join_field("default"),
            format_args!("a default is not allowed {context}"),
        );
    }
    if node.embedded_resource && context.is_in_resource_field {
        report.add_forbidden(
            path.join_field("x-kubernetes-embedded-resource"),
            "metadata cannot contain an embedded resource",
        );
    }
    if node.unique_items {
        report.add_forbidden(
            path.join_field("uniqueItems"),
            "not allowed: use `x-kubernetes-list-type: set`",
        );
    }
    let restricts_additional =
        !matches!(node.additional_properties, None | Some(AdditionalProperties::Allowed(true)));
    if restricts_additional && !node.properties.is_empty() {
        report.add_forbidden(
            path.join_field("additionalProperties"),
            "cannot be combined with `properties`",
        );
    }
    if node.map_type.is_some() {
        require_type(node, Type::Object, "x-kubernetes-map-type", path, report);
    }
    lists::validate_list_type(node, path, report);
    for (index, rule) in node.validations.iter().enumerate() {
        validate_rule(
            rule,
            node,
            &path.join_field("x-kubernetes-validations").join_index(index),
            report,
        );
    }
    for (step, child) in node.children().chain(node.branches()) {
        let mut inner = NodeContext { is_resource_root: false, ..context };
        match step {
            Step::Property(name) if is_resource_field(name) => {
                inner.is_in_resource_field |= context.is_resource_root || node.embedded_resource;
                if context.is_resource_root {
                    inner.default_restriction =
                        Some("in the root's `apiVersion`, `kind` or `metadata`");
                }
            }
            Step::Values if context.is_in_resource_field => {
                inner.default_restriction = Some("in the values of a map in metadata")
            }
            _ => {}
        }
        validate_node(child, inner, &path.join(step), report);
    }
}

/// Validates the fields of `rule`, without compiling its expressions.
fn validate_rule(
    rule: &ValidationRule,
    node: &Schema,
    path: &LazyPath,
    report: &mut ViolationReport,
) {
    let has_line_break = |text: &str| text.contains(['\n', '\r']);
    let message = rule.message.as_deref().map(str::trim);
    if rule.rule.trim().is_empty() {
        report.add_required(path.join_field("rule"), "the rule is blank");
    } else if message.is_some_and(|message| message.is_empty() || has_line_break(message)) {
        report.add_invalid(path.join_field("message"), "must be one line that is not blank");
    } else if message.is_none() && has_line_break(rule.rule.trim()) {
        report.add_required(path.join_field("message"), "a multi-line rule requires a `message`");
    }
    if rule.message_expression.as_ref().is_some_and(|expression| expression.trim().is_empty()) {
        report.add_required(path.join_field("messageExpression"), "the expression is blank");
    }
    if let Some(source) = &rule.field_path {
        if has_line_break(source) {
            report.add_invalid(path.join_field("fieldPath"), "must be one line");
        } else if let Err(error) = json_path::resolve_path(source, node, true) {
            report.add_invalid(path.join_field("fieldPath"), error);
        }
    }
}
