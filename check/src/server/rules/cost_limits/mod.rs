//! The server's last validation stage for a schema, which rejects rules that fail to compile or
//! exceed a cost limit.

mod suggestions;

use super::compile::{CompileOptions, CompiledExpression, CompiledRule, ExpressionRole, RuleTree};
use crate::cel::language::schema::CelSchema;
use crate::diagnostics::path::{AliasedLocation, FieldPath, LazyPath, Location};
use crate::diagnostics::violation::{Reason, ViolationReport};
use serde::Serialize;
use std::cmp::Reverse;
use structural_schema_types::server::{MAX_REQUEST_BYTES, MAX_RULE_COST, MAX_SCHEMA_COST};
use structural_schema_types::{ListType, Schema, Step, Type, ValidationRule};

/// The server's cost estimate for one `rule` or `messageExpression`.
///
/// The limit is 10,000,000 for each expression, and 100,000,000 for the schema of one version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RuleCost {
    /// The expression's path in the CRD.
    pub field: String,
    /// The worst-case cost of one evaluation, times the maximum number of occurrences of the rule's
    /// node. It saturates at `u64::MAX`.
    pub cost: u64,
}

/// The estimated costs of a schema's rules, and the violations of cost limits.
#[derive(Default)]
pub(crate) struct CostReport {
    pub rule_costs: Vec<RuleCost>,
    pub limit_violations: ViolationReport,
}

/// An expression and its position in the schema.
#[derive(Clone)]
struct ExpressionSite<'s> {
    options: CompileOptions<'s>,
    rule: &'s ValidationRule,
    role: ExpressionRole,
    schema: CelSchema<'s>,
    /// Each ancestor from the root down, with the step to its child.
    ancestors: Vec<(&'s Schema, Step<'s>)>,
}

/// Returns the `maxItems` or `maxProperties` of `node` if it is a list or a map, and otherwise 1.
fn get_max_children(node: &Schema) -> Option<u64> {
    match node.type_ {
        Some(Type::Array) => node.max_items,
        Some(Type::Object) if node.additional_properties.is_some() => node.max_properties,
        _ => Some(1),
    }
    .map(|bound| bound.max(0) as u64)
}

impl ExpressionSite<'_> {
    /// Returns the server's estimate of the maximum number of evaluations on one object.
    fn estimate_occurrences(&self) -> u64 {
        if self.role == ExpressionRole::Message {
            return 1;
        }
        let product = self.ancestors.iter().try_fold(1u64, |product, (node, _)| {
            Some(product.saturating_mul(get_max_children(node)?))
        });
        product.unwrap_or_else(|| {
            MAX_REQUEST_BYTES as u64 / (self.schema.estimate_min_json_size() + 1)
        })
    }
}

/// Checks the `rules` of each node that has no entry of `node_violations` at or below it.
pub(crate) fn check_rule_costs(
    rules: &RuleTree,
    root: &Schema,
    is_resource: bool,
    options: CompileOptions,
    node_violations: &ViolationReport,
    path: &LazyPath,
    report: &mut ViolationReport,
) -> CostReport {
    let mut invalid_paths: Vec<_> =
        node_violations.violations().iter().map(|violation| violation.field.as_str()).collect();
    invalid_paths.sort_unstable();
    let mut checker = CostChecker {
        options,
        invalid_paths,
        report,
        costs: CostReport::default(),
        ancestors: Vec::new(),
        most_expensive: Vec::new(),
    };
    checker.check_node(rules, root, CelSchema::new(root, is_resource), path);
    let CostChecker { mut costs, most_expensive, .. } = checker;
    let total =
        costs.rule_costs.iter().fold(0u64, |total, rule_cost| total.saturating_add(rule_cost.cost));
    if total > MAX_SCHEMA_COST {
        for (rule_cost, location, site) in most_expensive {
            // A rule above `MAX_RULE_COST` already has suggestions in its own violation.
            let advice = if rule_cost.cost > MAX_RULE_COST && !options.is_unchanged {
                String::new()
            } else {
                suggestions::suggest_bounds(&site)
            };
            let message = format_args!(
                "is among the most expensive rules of a schema that is over budget{advice}"
            );
            costs.limit_violations.add_forbidden(
                AliasedLocation { server_field: rule_cost.field, location },
                message,
            );
        }
        costs.limit_violations.add_forbidden(
            path,
            format_args!("its rules together {}", describe_excess(total, MAX_SCHEMA_COST)),
        );
    }
    costs
}

fn describe_excess(cost: u64, limit: u64) -> String {
    format!(
        "may cost {cost}, which is {:.2} times the limit of {limit}",
        cost as f64 / limit as f64
    )
}

struct CostChecker<'a, 's> {
    options: CompileOptions<'s>,
    /// The sorted paths of the violations from earlier stages.
    invalid_paths: Vec<&'a str>,
    report: &'a mut ViolationReport,
    costs: CostReport,
    ancestors: Vec<(&'s Schema, Step<'s>)>,
    /// The expressions that the server reports if the total exceeds `MAX_SCHEMA_COST`.
    most_expensive: Vec<(RuleCost, FieldPath, ExpressionSite<'s>)>,
}

impl<'s> CostChecker<'_, 's> {
    fn check_node(
        &mut self,
        rules: &RuleTree,
        node: &'s Schema,
        cel_schema: CelSchema<'s>,
        path: &LazyPath,
    ) {
        for (step, child) in node.children() {
            if let Some(rules) = rules.get_child(step) {
                self.ancestors.push((node, step));
                self.check_node(
                    rules,
                    child,
                    cel_schema.get_child_schema(step, child),
                    &path.join(step),
                );
                self.ancestors.pop();
            }
        }
        if node.validations.is_empty() || self.has_violations_below(path) {
            return;
        }
        let path = path.join_field("x-kubernetes-validations");
        if rules.node_rules.is_empty() {
            self.report.add_violation(
                path,
                Reason::InternalError,
                "rules require a `type` on the node and on its items or values",
            );
        }
        for (index, (compiled, rule)) in rules.node_rules.iter().zip(&node.validations).enumerate()
        {
            self.check_rule(compiled, rule, cel_schema, &path.join_index(index));
        }
    }

    fn has_violations_below(&self, path: &LazyPath) -> bool {
        !self.invalid_paths.is_empty() && {
            let prefix = format!("{path}.");
            let next = self.invalid_paths.partition_point(|field| *field < prefix.as_str());
            self.invalid_paths.get(next).is_some_and(|field| field.starts_with(&prefix))
        }
    }

    fn check_rule(
        &mut self,
        compiled: &CompiledRule,
        rule: &'s ValidationRule,
        cel_schema: CelSchema<'s>,
        path: &LazyPath,
    ) {
        for (role, program) in [
            (ExpressionRole::Condition, Some(&compiled.condition)),
            (ExpressionRole::Message, compiled.message.as_ref()),
        ] {
            let path = path.join_field(role.get_field_name());
            match program {
                Some(Ok(program)) => self.record_cost(
                    program,
                    ExpressionSite {
                        options: self.options,
                        rule,
                        role,
                        schema: cel_schema,
                        ancestors: self.ancestors.clone(),
                    },
                    &path,
                ),
                Some(Err(error)) => self.report.add_invalid(path, error),
                None => {}
            }
        }
        if compiled.condition.as_ref().is_ok_and(|program| program.uses_old_self) {
            let is_uncorrelated = |(node, step): &(&Schema, Step)| {
                *step == Step::Items && node.list_type != Some(ListType::Map)
            };
            if let Some(depth) = self.ancestors.iter().position(is_uncorrelated) {
                let list =
                    suggestions::describe_path(&suggestions::to_segments(&self.ancestors[..depth]));
                let message = format_args!(
                    "cannot use `oldSelf` within {list}: only a map list's items have old values"
                );
                self.report.add_invalid(path.join_field("rule"), message);
            }
        } else if rule.optional_old_self.is_some() {
            self.report.add_invalid(
                path.join_field("optionalOldSelf"),
                "only allowed on a valid rule that uses `oldSelf`",
            );
        }
    }

    fn record_cost(
        &mut self,
        program: &CompiledExpression,
        site: ExpressionSite<'s>,
        path: &LazyPath,
    ) {
        let rule_cost = RuleCost {
            field: path.to_string(),
            cost: program.cost.saturating_mul(site.estimate_occurrences()),
        };
        if rule_cost.cost > MAX_RULE_COST && !self.options.is_unchanged {
            let message = format_args!(
                "{}{}",
                describe_excess(rule_cost.cost, MAX_RULE_COST),
                suggestions::suggest_bounds(&site)
            );
            self.costs.limit_violations.add_forbidden(path, message);
        }
        if rule_cost.cost >= MAX_SCHEMA_COST / 100 {
            self.most_expensive.push((rule_cost.clone(), path.to_field_path(), site));
            self.most_expensive.sort_by_key(|(rule_cost, ..)| Reverse(rule_cost.cost));
            self.most_expensive.truncate(4);
        }
        self.costs.rule_costs.push(rule_cost);
    }
}
