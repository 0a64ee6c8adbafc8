//! Validates that a schema is structural: every node has a type, and the branches of the junctors
//! (`allOf`, `anyOf`, `oneOf` and `not`) contain only value constraints.

use super::{DecodedSchema, RootKind, require_type};
use crate::diagnostics::path::{LazyPath, for_each_node};
use crate::diagnostics::violation::ViolationReport;
use crate::go::pattern;
use crate::release::{Feature, FeatureSet};
use std::collections::HashMap;
use structural_schema_types::server::RESOURCE_FIELDS;
use structural_schema_types::{AdditionalProperties, Junctor, Schema, Step, Type};

const FORBIDDEN_IN_BRANCH_MESSAGE: &str = "not allowed inside `allOf`, `anyOf`, `oneOf` or `not`";

pub(super) fn validate_structure(
    decoded: &DecodedSchema,
    root: RootKind,
    features: FeatureSet,
    path: &LazyPath,
    report: &mut ViolationReport,
) {
    let schema = &decoded.schema;
    if root == RootKind::Resource {
        validate_root(decoded, path, report);
    }
    let mut validator = StructureValidator { decoded, features, report, patterns: HashMap::new() };
    for_each_node(schema, path, &mut |node, path| validator.validate_node(node, path));
    if root == RootKind::Resource {
        schema.branches().for_each(|(step, branch)| {
            validate_branch_declarations(branch, Some(schema), path, &path.join(step), report)
        });
    }
}

fn validate_root(decoded: &DecodedSchema, path: &LazyPath, report: &mut ViolationReport) {
    let root = &decoded.schema;
    if root.type_.is_some_and(|type_| type_ != Type::Object) {
        report.add_invalid(path.join_field("type"), "the root must be an object");
    }
    if root.additional_properties.is_some() {
        report.add_forbidden(path.join_field("additionalProperties"), "the root cannot be a map");
    }
    if !root.embedded_resource {
        validate_resource_fields(root, path, report);
    }
    if let Some(metadata) = root.properties.get("metadata") {
        let mut rest = Schema {
            type_: None,
            default: None,
            example: None,
            external_docs: None,
            ..metadata.clone()
        };
        rest.properties.retain(|name, _| name != "name" && name != "generateName");
        if rest != Schema::default() || decoded.has_empty_list(&path.join_property("metadata")) {
            let message = "may have only a `type` and the properties `name` and `generateName`, \
                 not even a description";
            report.add_forbidden(path.join_property("metadata"), message);
        }
    }
}

fn validate_resource_fields(resource: &Schema, path: &LazyPath, report: &mut ViolationReport) {
    for &(name, type_) in RESOURCE_FIELDS {
        if resource.properties.get(name).is_some_and(|field| field.type_ != Some(type_)) {
            report.add_invalid(
                path.join_property(name).join_field("type"),
                format_args!("must be `{}`", type_.name()),
            );
        }
    }
}

/// Checks that each field that `branch` constrains is also in `declaration`, the schema outside the
/// junctors.
fn validate_branch_declarations(
    branch: &Schema,
    declaration: Option<&Schema>,
    path: &LazyPath,
    branch_path: &LazyPath,
    report: &mut ViolationReport,
) {
    let Some(declaration) = declaration else {
        return report.add_required(
            path,
            format_args!("must be declared, because `{branch_path}` constrains it"),
        );
    };
    for (step, inner) in branch.branches() {
        validate_branch_declarations(
            inner,
            Some(declaration),
            path,
            &branch_path.join(step),
            report,
        );
    }
    for (step, inner) in branch.children() {
        let counterpart = match step {
            Step::Property(name) => declaration.properties.get(name),
            Step::Items => declaration.items.as_deref(),
            _ => continue,
        };
        validate_branch_declarations(
            inner,
            counterpart,
            &path.join(step),
            &branch_path.join(step),
            report,
        );
    }
}

struct StructureValidator<'a> {
    decoded: &'a DecodedSchema,
    features: FeatureSet<'a>,
    report: &'a mut ViolationReport,
    /// The validation result by pattern, because generated CRDs repeat a few patterns many times.
    patterns: HashMap<String, Result<(), pattern::PatternError>>,
}

impl StructureValidator<'_> {
    fn validate_node(&mut self, node: &Schema, path: &LazyPath) {
        let report = &mut *self.report;
        if node.embedded_resource {
            validate_embedded_resource(node, path, report);
        } else if node.type_.is_none() && !node.int_or_string && !node.preserve_unknown_fields {
            report.add_required(
                path.join_field("type"),
                "required unless the node is int-or-string or preserves unknown fields",
            );
        }
        if node.type_ == Some(Type::Array) && node.items.is_none() {
            report
                .add_required(path.join_field("items"), "an array requires a schema for its items");
        }
        for (keyword, is_set) in [
            ("x-kubernetes-preserve-unknown-fields", node.preserve_unknown_fields),
            ("x-kubernetes-embedded-resource", node.embedded_resource),
        ] {
            if is_set && node.int_or_string {
                report.add_invalid(
                    path.join_field(keyword),
                    "cannot be combined with `x-kubernetes-int-or-string`",
                );
            }
        }
        self.validate_pattern(node, path);
        for (step, branch) in node.branches() {
            match step {
                Step::Branch(Junctor::AnyOf, _)
                    if is_int_or_string_any_of(self.decoded, node, path) => {}
                _ => self.validate_branch(
                    branch,
                    step == Step::Branch(Junctor::AllOf, 0),
                    &path.join(step),
                ),
            }
        }
    }

    fn validate_branch(&mut self, branch: &Schema, allows_int_or_string: bool, path: &LazyPath) {
        let has_values = match branch.additional_properties {
            Some(AdditionalProperties::Allowed(false)) => {
                !self.features.has_feature(Feature::ClosedBranches)
            }
            ref other => other.is_some(),
        };
        let structural_keywords = [
            ("type", branch.type_.is_some()),
            ("title", branch.title.is_some()),
            ("description", branch.description.is_some()),
            ("default", branch.default.is_some()),
            ("nullable", branch.nullable),
            ("additionalProperties", has_values),
            ("x-kubernetes-preserve-unknown-fields", branch.preserve_unknown_fields),
            ("x-kubernetes-embedded-resource", branch.embedded_resource),
            ("x-kubernetes-int-or-string", branch.int_or_string),
            ("x-kubernetes-list-type", branch.list_type.is_some()),
            ("x-kubernetes-list-map-keys", !branch.list_map_keys.is_empty()),
            ("x-kubernetes-map-type", branch.map_type.is_some()),
            ("x-kubernetes-validations", !branch.validations.is_empty()),
        ];
        for (keyword, _) in structural_keywords.into_iter().filter(|(_, is_set)| *is_set) {
            self.report.add_forbidden(path.join_field(keyword), FORBIDDEN_IN_BRANCH_MESSAGE);
        }
        if branch.properties.contains_key("metadata") {
            self.report.add_forbidden(path.join_property("metadata"), FORBIDDEN_IN_BRANCH_MESSAGE);
        }
        self.validate_pattern(branch, path);
        for (step, inner) in branch.children().chain(branch.branches()) {
            match step {
                Step::Values => {}
                Step::Branch(Junctor::AnyOf, _)
                    if allows_int_or_string
                        && is_int_or_string_any_of(self.decoded, branch, path) => {}
                _ => self.validate_branch(inner, false, &path.join(step)),
            }
        }
    }

    fn validate_pattern(&mut self, node: &Schema, path: &LazyPath) {
        let Some(source) = &node.pattern else { return };
        if let Err(error) = self
            .patterns
            .entry(source.clone())
            .or_insert_with(|| pattern::validate_for_release(source, self.features))
        {
            self.report.add_invalid(
                path.join_field("pattern"),
                format_args!("Go cannot compile this pattern: {error}"),
            );
        }
    }
}

fn validate_embedded_resource(node: &Schema, path: &LazyPath, report: &mut ViolationReport) {
    require_type(node, Type::Object, "x-kubernetes-embedded-resource", path, report);
    validate_resource_fields(node, path, report);
    if node.additional_properties.is_some() {
        report.add_forbidden(
            path.join_field("additionalProperties"),
            "an embedded resource cannot be a map",
        );
    }
    if node.properties.is_empty() && !node.preserve_unknown_fields {
        report.add_required(
            path.join_field("properties"),
            "an embedded resource must declare or preserve some fields",
        );
    }
}

/// Whether the `anyOf` of `node` is exactly `[{type: integer}, {type: string}]`, the only case in
/// which a branch may have a `type`.
fn is_int_or_string_any_of(decoded: &DecodedSchema, node: &Schema, path: &LazyPath) -> bool {
    let is_only = |index: usize, type_| {
        let branch = &node.any_of[index];
        // The server ignores these keywords when it compares the branch.
        let bare = Schema {
            type_: Some(type_),
            example: branch.example.clone(),
            external_docs: branch.external_docs.clone(),
            additional_properties: branch
                .additional_properties
                .is_some()
                .then_some(AdditionalProperties::Allowed(false)),
            ..Schema::default()
        };
        *branch == bare && !decoded.has_empty_list(&path.join(Step::Branch(Junctor::AnyOf, index)))
    };
    node.any_of.len() == 2 && is_only(0, Type::Integer) && is_only(1, Type::String)
}
