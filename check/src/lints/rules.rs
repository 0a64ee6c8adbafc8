//! Lints for rules that the server accepts, but that never run or compare against an impossible
//! value.

use crate::cel::language::schema::CelSchema;
use crate::cel::language::syntax::{as_string_literal, get_subexpressions};
use crate::cel::language::types::CelKind;
use crate::cel::typecheck::TypedExpression;
use crate::diagnostics::path::LazyPath;
use crate::diagnostics::violation::{QuotedString, ViolationReport, format_suggestion};
use crate::release::FeatureSet;
use crate::server::rules::compile::{
    CompileOptions, ExpressionRole, ParsedExpression, RuleCompiler, RuleTree,
};
use crate::solver::term::VariableScope;
use cel::IdedExpr;
use cel::common::ast::Expr;
use cel::common::ast::operators::{EQUALS, IN, NOT_EQUALS};
use serde_json::Value;
use structural_schema_types::Schema;

pub(crate) fn lint_rules(
    rules: &RuleTree,
    root: &Schema,
    features: FeatureSet,
    path: &LazyPath,
    report: &mut ViolationReport,
) {
    let mut linter =
        RuleLinter { compiler: RuleCompiler::new(CompileOptions::new(features)), report };
    linter.lint_node(rules, root, CelSchema::new(root, true), false, path);
}

struct RuleLinter<'a, 's> {
    compiler: RuleCompiler<'s>,
    report: &'a mut ViolationReport,
}

impl<'s> RuleLinter<'_, 's> {
    fn lint_node(
        &mut self,
        rules: &RuleTree,
        node: &'s Schema,
        cel_schema: CelSchema<'s>,
        is_skipped: bool,
        path: &LazyPath,
    ) {
        let (is_skipped, list) =
            (is_skipped || rules.is_skipped, path.join_field("x-kubernetes-validations"));
        for (index, (rule, compiled)) in node.validations.iter().zip(&rules.node_rules).enumerate()
        {
            let path = list.join_index(index);
            if is_skipped {
                let message = "never runs, because CEL cannot access this node: it is inside an \
                     untyped node or in metadata";
                self.report.add_invalid(path, message);
            } else if rule.rule.contains(['\'', '"']) {
                if let Ok(program) = &compiled.condition {
                    self.compiler.cache_syntax_tree(&rule.rule, program);
                }
                let find_comparisons = |parsed: &ParsedExpression, typed: &TypedExpression<'s>| {
                    let mut finder = EnumComparisonFinder {
                        scope: VariableScope::new(cel_schema, None, false),
                        findings: Vec::new(),
                    };
                    finder.visit_expression(&typed.tree);
                    finder
                        .findings
                        .iter()
                        .map(|(id, message)| format!("{message}\n{}", parsed.format_excerpt(*id)))
                        .collect::<Vec<_>>()
                };
                for message in self
                    .compiler
                    .with_typed_expression(
                        rule,
                        ExpressionRole::Condition,
                        cel_schema,
                        find_comparisons,
                    )
                    .unwrap_or_default()
                {
                    self.report.add_invalid(path.join_field("rule"), message);
                }
            }
        }
        for (step, child) in node.children() {
            if let Some(rules) = rules.get_child(step) {
                self.lint_node(
                    rules,
                    child,
                    cel_schema.get_child_schema(step, child),
                    is_skipped,
                    &path.join(step),
                );
            }
        }
    }
}

/// Finds comparisons of a field with a string literal that is not in the field's `enum`.
///
/// `oldSelf` is ignored, because a stored value may be a member that was later removed from the
/// `enum`.
struct EnumComparisonFinder<'s> {
    scope: VariableScope<'s>,
    /// The id and the message of each literal that is not in the `enum`.
    findings: Vec<(u64, String)>,
}

impl EnumComparisonFinder<'_> {
    fn visit_expression(&mut self, expr: &IdedExpr) {
        match &expr.expr {
            Expr::Comprehension(comprehension) => {
                self.visit_expression(&comprehension.iter_range);
                self.visit_expression(&comprehension.accu_init);
                let outer = self.scope.len();
                self.scope.declare_loop_variables(comprehension);
                self.scope.declare_accumulator(comprehension);
                self.visit_expression(&comprehension.loop_step);
                self.visit_expression(&comprehension.result);
                return self.scope.truncate(outer);
            }
            Expr::Call(call) => match (call.func_name.as_str(), call.args.as_slice()) {
                (EQUALS | NOT_EQUALS, [left, right]) => {
                    self.check_comparison(self.scope.resolve_schema(left), right);
                    self.check_comparison(self.scope.resolve_schema(right), left);
                }
                (IN, [target, IdedExpr { expr: Expr::List(list), .. }]) => {
                    list.elements.iter().for_each(|text| {
                        self.check_comparison(self.scope.resolve_schema(target), text)
                    });
                }
                (IN, [text, list]) => {
                    let list = self
                        .scope
                        .resolve_schema(list)
                        .filter(|list| list.to_kind() == Some(CelKind::List));
                    self.check_comparison(list.and_then(CelSchema::get_element), text);
                }
                _ => {}
            },
            _ => {}
        }
        get_subexpressions(expr).into_iter().for_each(|part| self.visit_expression(part));
    }

    fn check_comparison(&mut self, field: Option<CelSchema>, literal: &IdedExpr) {
        let Some((field, text)) = field.zip(as_string_literal(literal)) else { return };
        let members = &field.schema.enum_;
        // A comparison with the empty string is a harmless guard against Go's zero value, which
        // generators often emit.
        if !members.is_empty() && !text.is_empty() && members.iter().all(|member| member != text) {
            let hint = format_suggestion(text, members.iter().filter_map(Value::as_str));
            let message = format!(
                "compares a field with {}, which its `enum` does not have{hint}",
                QuotedString(text)
            );
            self.findings.push((literal.id, message));
        }
    }
}
