//! Compiles one expression: parsing, type checking, cost estimation and literal validation.

use super::literals;
use crate::cel::interpreter::ExecutionPlan;
use crate::cel::language::error::{CompileError, CompileErrorKind};
use crate::cel::language::schema::CelSchema;
use crate::cel::language::syntax;
use crate::cel::language::types::{CelKind, CelType};
use crate::cel::typecheck::{self, TypedExpression};
use crate::cel::{cost, library};
use crate::input::stack::{RecursionDepth, ensure_stack};
use crate::release::{Feature, FeatureSet};
use cel::IdedExpr;
use cel::common::ast::{Expr, SourceInfo};
use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display, Formatter};
use std::sync::Arc;
use structural_schema_types::ValidationRule;

const MAX_CODE_POINTS: usize = 100_000;
const MAX_NESTING: u16 = 249;

/// Selects the `rule` or the `messageExpression` of a validation rule.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ExpressionRole {
    Condition,
    Message,
}

impl ExpressionRole {
    pub fn get_field_name(self) -> &'static str {
        if self == ExpressionRole::Condition { "rule" } else { "messageExpression" }
    }

    pub fn get_source(self, rule: &ValidationRule) -> &str {
        if self == ExpressionRole::Condition {
            &rule.rule
        } else {
            rule.message_expression.as_deref().unwrap_or_default()
        }
    }
}

pub(crate) struct CompiledExpression {
    pub executable: ExecutionPlan,
    pub parsed: Arc<ParsedExpression>,
    /// The estimated cost of one evaluation.
    pub cost: u64,
    pub uses_old_self: bool,
}

pub(crate) struct ParsedExpression {
    pub tree: IdedExpr,
    positions: SourceInfo,
    depth: usize,
    /// If a field name is in backticks, the error of the releases that do not support them.
    backtick_error: Option<ExpressionError>,
}

impl ParsedExpression {
    /// Finds a one-variable `existsOne` in `expr`, which the `cel` crate expands but the server
    /// does not.
    fn find_unsupported_macro<'e>(&self, expr: &'e IdedExpr) -> Option<&'e IdedExpr> {
        let has_one_variable = match &expr.expr {
            Expr::Comprehension(comprehension) => comprehension.iter_var2.is_none(),
            _ => false,
        };
        let before = self.positions.source.get(..self.get_offset(expr.id)).unwrap_or_default();
        if has_one_variable && before.trim_end().ends_with("existsOne") {
            return Some(expr);
        }
        syntax::get_subexpressions(expr)
            .into_iter()
            .find_map(|part| self.find_unsupported_macro(part))
    }

    fn get_offset(&self, id: u64) -> usize {
        self.positions.offset_for(id).map_or(0, |(start, _)| start as usize)
    }

    /// Returns the source excerpt that points at the subexpression with the id `id`.
    pub fn format_excerpt(&self, id: u64) -> String {
        format_source_excerpt(&self.positions.source, self.get_offset(id))
    }

    fn attach_excerpt(&self, error: CompileError) -> ExpressionError {
        ExpressionError { kind: error.kind, excerpt: Some(self.format_excerpt(error.id)) }
    }
}

/// The inputs other than the schema that determine whether the server accepts a rule.
#[derive(Clone, Copy)]
pub(crate) struct CompileOptions<'s> {
    pub features: FeatureSet<'s>,
    /// On an update, the expressions of the old CRD. They may call the functions of the next
    /// release.
    pub stored_expressions: Option<&'s HashSet<String>>,
    /// Whether an update leaves the schema unchanged, which disables the cost limit for a single
    /// expression.
    pub is_unchanged: bool,
}

impl<'s> CompileOptions<'s> {
    pub fn new(features: FeatureSet<'s>) -> Self {
        CompileOptions { features, stored_expressions: None, is_unchanged: false }
    }
}

/// Compiles the rules of one schema.
pub(crate) struct RuleCompiler<'s> {
    options: CompileOptions<'s>,
    /// The parse results by source text. Parsing dominates compile time, and generated CRDs repeat
    /// their rules.
    parse_cache: HashMap<&'s str, Result<Arc<ParsedExpression>, ExpressionError>>,
}

impl<'s> RuleCompiler<'s> {
    pub fn new(options: CompileOptions<'s>) -> Self {
        RuleCompiler { options, parse_cache: HashMap::new() }
    }

    pub fn compile_expression(
        &mut self,
        rule: &'s ValidationRule,
        role: ExpressionRole,
        cel_schema: CelSchema<'s>,
    ) -> Result<CompiledExpression, ExpressionError> {
        let (features, shared) =
            (self.options.features, self.get_syntax_tree(role.get_source(rule))?);
        self.with_typed_expression(rule, role, cel_schema, |parsed, typed| {
            literals::validate_literals(typed).map_err(|error| parsed.attach_excerpt(error))?;
            let (cost, uses_old_self) =
                (cost::estimate_cost(typed, cel_schema, features, &[]).total, typed.uses_old_self);
            Ok(CompiledExpression {
                cost,
                uses_old_self,
                parsed: shared,
                executable: ExecutionPlan::new(&typed.tree, typed),
            })
        })?
    }

    /// Caches the syntax tree of `program` under `source`, so that it is not parsed again.
    pub fn cache_syntax_tree(&mut self, source: &'s str, program: &CompiledExpression) {
        self.parse_cache.insert(source, Ok(program.parsed.clone()));
    }

    fn get_syntax_tree(
        &mut self,
        source: &'s str,
    ) -> Result<Arc<ParsedExpression>, ExpressionError> {
        self.parse_cache
            .entry(source)
            .or_insert_with(|| parse_expression(source).map(Arc::new))
            .clone()
    }

    /// Parses and type-checks the `role` expression of `rule`, and runs `callback` with enough
    /// stack to traverse it.
    pub fn with_typed_expression<T>(
        &mut self,
        rule: &'s ValidationRule,
        role: ExpressionRole,
        cel_schema: CelSchema<'s>,
        callback: impl FnOnce(&ParsedExpression, &TypedExpression<'s>) -> T,
    ) -> Result<T, ExpressionError> {
        let source = role.get_source(rule);
        let parsed = self.get_syntax_tree(source)?;
        let CompileOptions { features, stored_expressions, .. } = self.options;
        if let Some(error) = &parsed.backtick_error
            && !features.has_feature(Feature::BacktickFieldNames)
        {
            return Err(error.clone());
        }
        let features = if stored_expressions
            .is_some_and(|stored_expressions| stored_expressions.contains(source))
        {
            features.with_next_release()
        } else {
            features
        };
        ensure_stack(RecursionDepth::Compilation(parsed.depth), || {
            let typed = typecheck::check_types(
                parsed.tree.clone(),
                cel_schema.to_cel_type(),
                rule.optional_old_self == Some(true),
                features,
            );
            let typed = typed.map_err(|error| parsed.attach_excerpt(error))?;
            let expected = CelType::from(if role == ExpressionRole::Condition {
                CelKind::Bool
            } else {
                CelKind::String
            });
            match typed.get_type(&typed.tree) {
                actual if *actual == expected => Ok(callback(&parsed, &typed)),
                actual => Err(ExpressionError {
                    kind: CompileErrorKind::InvalidResultType {
                        expected: expected.to_string(),
                        found: actual.to_string(),
                    },
                    excerpt: Some(format_source_excerpt(source, 0)),
                }),
            }
        })
    }
}

fn parse_expression(source: &str) -> Result<ParsedExpression, ExpressionError> {
    if source.chars().count() > MAX_CODE_POINTS {
        return Err(ExpressionError {
            kind: CompileErrorKind::TooLong { limit: MAX_CODE_POINTS },
            excerpt: None,
        });
    }
    ensure_stack(RecursionDepth::Parsing(estimate_max_nesting(source)), || {
        parse_tree(source, false).or_else(|error| match source.contains('`') {
            true => {
                Ok(ParsedExpression { backtick_error: Some(error), ..parse_tree(source, true)? })
            }
            false => Err(error),
        })
    })
}

/// Returns an upper bound on the parser's recursion depth for `source`: one level for each opening
/// bracket and operator.
fn estimate_max_nesting(source: &str) -> usize {
    let levels = source.bytes().filter(|byte| b"([{?.+-*/%<>=!".contains(byte)).count()
        + source.matches("in").count();
    1 + levels.min(MAX_NESTING.into())
}

fn parse_tree(source: &str, allows_backticks: bool) -> Result<ParsedExpression, ExpressionError> {
    let parser = library::get_environment()
        .parser()
        .max_recursion_depth(MAX_NESTING)
        .enable_ident_escape_syntax(allows_backticks);
    let (tree, positions) = parser.parse_with_source_info(source).map_err(|errors| {
        let syntax_error = |message: &str, excerpt| ExpressionError {
            kind: CompileErrorKind::Syntax { message: message.to_owned() },
            excerpt,
        };
        let Some(error) = errors.errors.first() else {
            return syntax_error("invalid expression", None);
        };
        let (line, column) = (error.pos.0.max(1) as usize - 1, error.pos.1.max(1) as usize - 1);
        let start: usize = source.split_inclusive('\n').take(line).map(str::len).sum();
        let offset = source[start..]
            .char_indices()
            .nth(column)
            .map_or(source.len(), |(offset, _)| start + offset);
        // The text after "expecting" lists the grammar's tokens, which does not help the user.
        let reason = error
            .msg
            .trim_start_matches("Syntax error: ")
            .split(" expecting {")
            .next()
            .unwrap_or_default();
        syntax_error(
            &reason[..reason.floor_char_boundary(200)],
            Some(format_source_excerpt(source, offset)),
        )
    })?;
    let parsed = ParsedExpression {
        depth: syntax::compute_depth(&tree),
        tree,
        positions,
        backtick_error: None,
    };
    match source
        .contains("existsOne")
        .then(|| parsed.find_unsupported_macro(&parsed.tree))
        .flatten()
    {
        Some(call) => {
            Err(parsed
                .attach_excerpt(CompileError::new(call, CompileErrorKind::MisspelledExistsOne)))
        }
        None => Ok(parsed),
    }
}

/// Returns the line of `source` around the byte `offset`, with a caret below that position.
fn format_source_excerpt(source: &str, offset: usize) -> String {
    let (before, after) = source.split_at(source.floor_char_boundary(offset));
    let before = before.rsplit('\n').next().unwrap_or_default().trim_start();
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(70))..];
    let after = after.lines().next().unwrap_or_default();
    format!(
        "| {before}{}\n| {}^",
        &after[..after.floor_char_boundary(50)],
        " ".repeat(before.chars().count())
    )
}

/// A compile error with an excerpt of the expression's source, if the error has a position.
#[derive(Clone, Debug)]
pub(crate) struct ExpressionError {
    kind: CompileErrorKind,
    excerpt: Option<String>,
}

impl Display for ExpressionError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.kind.fmt(f)?;
        self.excerpt.iter().try_for_each(|excerpt| write!(f, "\n{excerpt}"))
    }
}
