//! Runs a schema's rules on a value.

use super::compile::{CompiledExpression, CompiledRule, ExpressionError, RuleTree};
use crate::cel::language::error::EvaluationError;
use crate::cel::language::schema::CelSchema;
use crate::cel::values::meter::{CostBudget, LimitError};
use crate::cel::values::{CelError, Value as CelValue};
use crate::diagnostics::json_path;
use crate::diagnostics::path::LazyPath;
use crate::diagnostics::violation::{Reason, ViolationReport};
use crate::go::pattern::PatternCache;
use crate::release::FeatureSet;
use crate::server::value::correlate::{OldItemIndex, is_unchanged};
use crate::server::value::find_member_schema;
use serde_json::Value;
use std::cell::LazyCell;
use std::ops::ControlFlow::{self, Break, Continue};
use structural_schema_types::{Reason as RuleReason, Schema, Step, ValidationRule};

const MAX_MESSAGE_BYTES: usize = 5120;

/// Runs rules that share one cost budget: all rules on one object, or all rules on a schema's
/// defaults.
pub(crate) struct RuleRunner<'a> {
    features: FeatureSet<'a>,
    patterns: &'a PatternCache,
    pub budget: CostBudget,
}

/// A value that rules run on, and its old value on an update.
#[derive(Clone, Copy)]
struct RuleInput<'a> {
    schema: &'a Schema,
    is_root_resource: bool,
    value: &'a Value,
    old: Option<&'a Value>,
    /// Returns whether a failed rule is ratcheted. If `old` is `None`, the nearest ancestor with an
    /// old value decides.
    is_ratcheted: &'a dyn Fn() -> bool,
    ratchets_children: bool,
}

impl<'a> RuleRunner<'a> {
    pub fn new(features: FeatureSet<'a>, patterns: &'a PatternCache) -> Self {
        RuleRunner { features, patterns, budget: CostBudget::default() }
    }

    /// Runs `rules` on the object `value`. If `is_ratcheting`, failures on values that are
    /// unchanged from `old` are ignored.
    pub fn validate_object(
        &mut self,
        rules: &RuleTree,
        schema: &Schema,
        value: &Value,
        old: Option<&Value>,
        is_ratcheting: bool,
        report: &mut ViolationReport,
    ) {
        let input = RuleInput {
            schema,
            is_root_resource: true,
            value,
            old,
            is_ratcheted: &|| false,
            ratchets_children: is_ratcheting,
        };
        let _ = self.validate_node(rules, input, &LazyPath::ROOT, report);
    }

    /// Runs `rules` on the default of `schema`, first as an update of itself, and if that passes,
    /// as a new value.
    pub fn validate_default(
        &mut self,
        rules: &RuleTree,
        schema: &Schema,
        is_root_resource: bool,
        path: &LazyPath,
        report: &mut ViolationReport,
    ) {
        let Some(value) = &schema.default else { return };
        let input = RuleInput {
            schema,
            is_root_resource,
            value,
            old: None,
            is_ratcheted: &|| false,
            ratchets_children: false,
        };
        let (initial_count, mut create_runner) = (report.count(), RuleRunner { ..*self });
        let _ = self.validate_node(rules, RuleInput { old: Some(value), ..input }, path, report);
        if report.count() == initial_count {
            let _ = create_runner.validate_node(rules, input, path, report);
            self.budget = self.budget.select_minimum(create_runner.budget);
        }
    }

    fn validate_node(
        &mut self,
        rules: &RuleTree,
        input: RuleInput,
        path: &LazyPath,
        report: &mut ViolationReport,
    ) -> ControlFlow<()> {
        let RuleInput { schema, value, old, .. } = input;
        if value.is_null() {
            return Continue(());
        }
        self.run_node_rules(rules, input, path, report)?;
        match (value, rules.items.as_ref().zip(schema.items.as_ref())) {
            (Value::Array(items), Some((rules, item_schema))) => {
                let old = OldItemIndex::new(schema, old);
                items.iter().enumerate().try_for_each(|(index, value)| {
                    let item = RuleInput {
                        schema: item_schema,
                        value,
                        old: old.find_old_item(value),
                        ..input
                    };
                    self.validate_child(rules, item, &path.join_index(index), report)
                })
            }
            (Value::Object(fields), _) => fields.iter().try_for_each(|(key, value)| {
                let is_map_value =
                    schema.values().is_some() && !schema.properties.contains_key(key);
                let rules =
                    rules.get_child(if is_map_value { Step::Values } else { Step::Property(key) });
                let Some(rules) = rules.filter(|rules| !rules.is_skipped) else {
                    return Continue(());
                };
                let Some((step, schema)) = find_member_schema(schema, key) else {
                    return Continue(());
                };
                let is_type_field =
                    input.is_root_resource && (key == "apiVersion" || key == "kind");
                let (old, ratchets_children) =
                    (old.and_then(|old| old.get(key)), input.ratchets_children && !is_type_field);
                self.validate_child(
                    rules,
                    RuleInput { schema, value, old, ratchets_children, ..input },
                    &path.join(step),
                    report,
                )
            }),
            _ => Continue(()),
        }
    }

    /// Validates `child`, whose `is_ratcheted` is still the parent's and applies if `child` has no
    /// old value.
    fn validate_child(
        &mut self,
        rules: &RuleTree,
        child: RuleInput,
        path: &LazyPath,
        report: &mut ViolationReport,
    ) -> ControlFlow<()> {
        let is_ratcheted = LazyCell::new(|| match child.old.filter(|_| child.ratchets_children) {
            Some(old) => is_unchanged(child.schema, child.value, old),
            None => (child.is_ratcheted)(),
        });
        self.validate_node(
            rules,
            RuleInput { is_root_resource: false, is_ratcheted: &|| *is_ratcheted, ..child },
            path,
            report,
        )
    }

    fn run_node_rules(
        &mut self,
        rules: &RuleTree,
        input: RuleInput,
        path: &LazyPath,
        report: &mut ViolationReport,
    ) -> ControlFlow<()> {
        if rules.node_rules.is_empty() {
            if !input.schema.validations.is_empty() {
                report.add_invalid(
                    path,
                    "the rules on this value do not compile, because it has no `type`",
                );
            }
            return Continue(());
        }
        let cel_schema = CelSchema::new(input.schema, input.is_root_resource);
        let convert = |json| CelValue::from_json(json, cel_schema, self.features);
        let variables = RuleVariables {
            new: convert(input.value),
            old: input.old.filter(|old| !old.is_null()).map(convert),
        };
        for (rule, source) in rules.node_rules.iter().zip(&input.schema.validations) {
            match self.run_rule(rule, source, &variables, input.is_ratcheted) {
                Ok(RuleResult::Passed) => {}
                Ok(RuleResult::Failed(message)) => {
                    report_failure(source, input.schema, &message, path, report)
                }
                Ok(RuleResult::Error(error)) => {
                    report.add_rule_error(path, source.rule.trim(), error)
                }
                Ok(RuleResult::CompileError(error)) => {
                    report.add_rule_error(path, source.rule.trim(), error)
                }
                Err(limit_error) => {
                    report.add_invalid(
                        path,
                        format_args!(
                            "{limit_error}, so the rules after `{}` were skipped",
                            source.rule.trim()
                        ),
                    );
                    return Break(());
                }
            }
        }
        Continue(())
    }

    fn run_rule(
        &mut self,
        rule: &CompiledRule,
        source: &ValidationRule,
        variables: &RuleVariables,
        is_ratcheted: &dyn Fn() -> bool,
    ) -> Result<RuleResult, LimitError> {
        let is_optional = source.optional_old_self == Some(true);
        let condition = match &rule.condition {
            Ok(program) if program.uses_old_self && variables.old.is_none() && !is_optional => {
                return Ok(RuleResult::Passed);
            }
            Ok(program) => program,
            Err(_) if source.rule.trim().is_empty() => return Ok(RuleResult::Passed),
            Err(error) => return Ok(RuleResult::CompileError(error.clone())),
        };
        Ok(match self.run_program(condition, variables, is_optional)? {
            Ok(CelValue::Bool(true)) => RuleResult::Passed,
            Ok(_) if !condition.uses_old_self && is_ratcheted() => RuleResult::Passed,
            Ok(_) => RuleResult::Failed(self.build_message(rule, source, variables)?),
            Err(error) => RuleResult::Error(error),
        })
    }

    /// Evaluates `program` for the solver. A failure to parse a string is the rule's way to reject
    /// that string, so the result is then `false` instead of an error.
    pub(crate) fn evaluate_program<'v>(
        &mut self,
        program: &'v CompiledExpression,
        variables: &RuleVariables<'v>,
        optional_old: bool,
    ) -> Result<Result<CelValue<'v>, EvaluationError>, LimitError> {
        Ok(match self.run_program(program, variables, optional_old)? {
            Err(error) if error.is_parse_failure => Ok(CelValue::Bool(false)),
            result => result,
        })
    }

    fn run_program<'v>(
        &mut self,
        program: &'v CompiledExpression,
        variables: &RuleVariables<'v>,
        optional_old: bool,
    ) -> Result<Result<CelValue<'v>, EvaluationError>, LimitError> {
        let old = match variables.old.clone() {
            old if optional_old => CelValue::from_option(old),
            Some(old) => old,
            None if program.uses_old_self => {
                CelValue::Error(CelError::new("there is no old value"))
            }
            None => CelValue::Null,
        };
        program.executable.evaluate_expression(
            [variables.new.clone(), old],
            self.features,
            self.patterns,
            &mut self.budget,
        )
    }

    fn build_message(
        &mut self,
        rule: &CompiledRule,
        source: &ValidationRule,
        variables: &RuleVariables,
    ) -> Result<String, LimitError> {
        if let Some(Ok(program)) = &rule.message
            && let Ok(CelValue::String(text)) = self.run_program(program, variables, false)?
            && (1..=MAX_MESSAGE_BYTES).contains(&text.trim().len())
            && !text.trim().contains('\n')
        {
            return Ok(text.trim().to_owned());
        }
        Ok(source.message.as_ref().map_or_else(
            || format!("failed rule: {}", source.rule.trim()),
            |text| text.trim().into(),
        ))
    }
}

enum RuleResult {
    Passed,
    /// The rule evaluated to false, with this message.
    Failed(String),
    /// The rule failed to evaluate, which is never ratcheted.
    Error(EvaluationError),
    /// The rule has a compile error, which is never ratcheted either.
    CompileError(ExpressionError),
}

pub(crate) struct RuleVariables<'v> {
    pub new: CelValue<'v>,
    pub old: Option<CelValue<'v>>,
}

fn report_failure(
    rule: &ValidationRule,
    schema: &Schema,
    message: &str,
    path: &LazyPath,
    report: &mut ViolationReport,
) {
    let reason = match rule.reason {
        None | Some(RuleReason::Invalid) => Reason::Invalid,
        Some(RuleReason::Forbidden) => Reason::Forbidden,
        Some(RuleReason::Required) => Reason::Required,
        Some(RuleReason::Duplicate) => Reason::Duplicate,
    };
    match rule
        .field_path
        .as_ref()
        .and_then(|source| json_path::resolve_path(source, schema, true).ok())
    {
        Some((field_path, _)) => {
            report.add_violation(path.join_location(&field_path), reason, message)
        }
        None => report.add_violation(path, reason, message),
    }
}
