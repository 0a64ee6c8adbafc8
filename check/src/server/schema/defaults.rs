//! Validates each default as written, without applying nested defaults or dropping nulls.

use super::RootKind;
use crate::diagnostics::path::{LazyPath, for_each_node};
use crate::diagnostics::violation::ViolationReport;
use crate::go::pattern::PatternCache;
use crate::release::FeatureSet;
use crate::server::rules::{RuleRunner, RuleTree};
use crate::server::value::prune::prune_unknown_fields;
use crate::server::value::{embedded, keywords};
use serde_json::{Value, json};
use structural_schema_types::server::is_resource_field;
use structural_schema_types::{Schema, Step};

pub(super) fn validate_defaults(
    schema: &Schema,
    rules: &RuleTree,
    root: RootKind,
    features: FeatureSet,
    path: &LazyPath,
    report: &mut ViolationReport,
) {
    DefaultValidator {
        root,
        features,
        report,
        runner: RuleRunner::new(features, &PatternCache::default()),
    }
    .validate_node(schema, Some(rules), root == RootKind::Resource, &[], path);
    if root == RootKind::Value {
        for_each_node(schema, path, &mut |node, path| {
            validate_examples(node, features, path, report)
        });
    }
}

/// Validates the `example` and the `enum` members of `node`. The server ignores them in a CRD, but
/// consumers of a standalone schema do not.
fn validate_examples(
    node: &Schema,
    features: FeatureSet,
    path: &LazyPath,
    report: &mut ViolationReport,
) {
    if let Some(example) = &node.example {
        keywords::validate_default(node, example, features, &path.join_field("example"), report);
    }
    if !node.enum_.is_empty() {
        let without_members = Schema { enum_: Vec::new(), ..node.clone() };
        for (index, member) in node.enum_.iter().enumerate() {
            keywords::validate_default(
                &without_members,
                member,
                features,
                &path.join_field("enum").join_index(index),
                report,
            );
        }
    }
}

struct DefaultValidator<'a> {
    root: RootKind,
    features: FeatureSet<'a>,
    report: &'a mut ViolationReport,
    runner: RuleRunner<'a>,
}

impl DefaultValidator<'_> {
    /// Validates the defaults of `node` and its descendants. Within a resource's `apiVersion`,
    /// `kind` or `metadata`, `resource_steps` is the path from that resource to `node`. Elsewhere
    /// it is empty.
    fn validate_node(
        &mut self,
        node: &Schema,
        rules: Option<&RuleTree>,
        is_root_resource: bool,
        resource_steps: &[Step],
        path: &LazyPath,
    ) {
        let is_resource = is_root_resource || node.embedded_resource;
        let resource_steps = if is_resource { &[] } else { resource_steps };
        if let Some(default) = &node.default {
            let path = path.join_field("default");
            let is_valid = match resource_steps {
                [] => self.validate_decoding(node, default, is_resource, &path),
                steps => self.validate_resource_field(default, steps, &path),
            };
            let initial_count = self.report.count();
            if is_valid {
                keywords::validate_default(node, default, self.features, &path, self.report);
            }
            if let Some(rules) = rules.filter(|_| is_valid && self.report.count() == initial_count)
            {
                self.runner.validate_default(rules, node, is_root_resource, &path, self.report);
            }
        }
        for (step, child) in node.children() {
            let steps = match step {
                // The server does not validate defaults inside a map's values.
                Step::Values if self.root == RootKind::Resource => continue,
                Step::Property(name) if is_resource && is_resource_field(name) => vec![step],
                _ if resource_steps.is_empty() => Vec::new(),
                _ => [resource_steps, &[step]].concat(),
            };
            self.validate_node(
                child,
                rules.and_then(|rules| rules.get_child(step)),
                false,
                &steps,
                &path.join(step),
            );
        }
    }

    /// Reports the first field that pruning would remove from `default`. Returns whether the
    /// resources in `default` are valid.
    fn validate_decoding(
        &mut self,
        node: &Schema,
        default: &Value,
        is_resource: bool,
        path: &LazyPath,
    ) -> bool {
        let mut first_pruned = None;
        prune_unknown_fields(node, &mut default.clone(), is_resource, &mut |field| {
            first_pruned.get_or_insert_with(|| field.to_string());
        });
        if let Some(field) = first_pruned {
            self.report.add_invalid(
                path,
                format_args!("contains `{field}`, which the schema does not declare"),
            );
        }
        let initial_count = self.report.count();
        if is_resource && !node.embedded_resource {
            embedded::validate_resource(default, path, self.report);
        }
        embedded::validate_embedded_resources(node, default, path, self.report);
        self.report.count() == initial_count
    }

    /// Returns whether a resource that contains only `default`, at `steps`, is valid.
    fn validate_resource_field(
        &mut self,
        default: &Value,
        steps: &[Step],
        path: &LazyPath,
    ) -> bool {
        let mut resource = steps.iter().rev().fold(default.clone(), |inner, step| match step {
            Step::Property(name) => Value::from_iter([(*name, inner)]),
            _ => Value::Array(vec![inner]),
        });
        if let Value::Object(fields) = &mut resource {
            fields.entry("apiVersion").or_insert(json!("v1"));
            fields.entry("kind").or_insert(json!("Kind"));
        }
        let mut violations = ViolationReport::default();
        embedded::validate_resource(&resource, &LazyPath::ROOT, &mut violations);
        for violation in violations.violations() {
            self.report.add_invalid(
                path,
                format_args!(
                    "produces an invalid resource: {}: {}",
                    violation.field, violation.message
                ),
            );
        }
        violations.count() == 0
    }
}
