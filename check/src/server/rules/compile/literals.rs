//! The server's compile-time validation of literals: patterns, conversions and format strings.

use crate::cel::interpreter::ExecutionPlan;
use crate::cel::language::error::{CompileError, CompileErrorKind, TemplateError};
use crate::cel::language::signatures::find_named_type;
use crate::cel::language::syntax::{
    as_string_literal, get_subexpressions, is_constant, is_conversion, iter_entries, iter_operands,
};
use crate::cel::language::types::{CelKind, CelType};
use crate::cel::library::template;
use crate::cel::typecheck::TypedExpression;
use crate::go::pattern;
use cel::IdedExpr;
use cel::common::ast::operators::{INDEX, OPT_INDEX};
use cel::common::ast::{CallExpr, Expr};

pub(super) fn validate_literals(typed: &TypedExpression) -> Result<(), CompileError> {
    validate_expression(typed, &typed.tree, false)?;
    validate_conversions(typed, &typed.tree)
}

/// Evaluates the outermost conversions of constants in `expr`.
fn validate_conversions(typed: &TypedExpression, expr: &IdedExpr) -> Result<(), CompileError> {
    if matches!(&expr.expr, Expr::Call(call) if is_conversion(call)) && is_constant(expr) {
        let value = ExecutionPlan::new(expr, typed).evaluate_constant();
        return value
            .map(drop)
            .map_err(|error| CompileError::new(expr, CompileErrorKind::InvalidConstant(error)));
    }
    get_subexpressions(expr).into_iter().try_for_each(|part| validate_conversions(typed, part))
}

/// Validates the literals in `expr`. `allows_mixed_types` is set inside a call of `format`.
fn validate_expression(
    typed: &TypedExpression,
    expr: &IdedExpr,
    mut allows_mixed_types: bool,
) -> Result<(), CompileError> {
    match &expr.expr {
        Expr::Call(call) => {
            allows_mixed_types |= call.func_name == "format";
            validate_call(typed, call)?;
        }
        Expr::List(list) if !allows_mixed_types => {
            let is_optional = |index| list.optional_indices.binary_search(&index).is_ok();
            validate_uniform_types(
                typed,
                list.elements.iter().enumerate().map(|(index, item)| (item, is_optional(index))),
            )?;
        }
        Expr::Map(map)
            if is_constant(expr)
                && iter_entries(map)
                    .any(|entry| typed.get_type(&entry.key).to_kind() == Some(CelKind::Bytes)) =>
        {
            return Err(CompileError::new(expr, CompileErrorKind::BytesMapKey));
        }
        Expr::Map(map) if !allows_mixed_types => {
            validate_uniform_types(typed, iter_entries(map).map(|entry| (&entry.key, false)))?;
            validate_uniform_types(
                typed,
                iter_entries(map).map(|entry| (&entry.value, entry.optional)),
            )?;
        }
        _ => {}
    }
    get_subexpressions(expr)
        .into_iter()
        .try_for_each(|part| validate_expression(typed, part, allows_mixed_types))
}

fn validate_uniform_types<'e>(
    typed: &TypedExpression,
    members: impl Iterator<Item = (&'e IdedExpr, bool)>,
) -> Result<(), CompileError> {
    let mut first = None;
    for (member, is_optional) in members {
        let type_ = typed.get_type(member);
        let type_ = if is_optional { type_.unwrap_optional() } else { Some(type_) };
        let type_ = type_.ok_or_else(|| {
            CompileError::new(
                member,
                CompileErrorKind::ExpectedOptional { found: typed.get_type(member).to_string() },
            )
        })?;
        let first = *first.get_or_insert(type_);
        if first != type_ {
            let kind = CompileErrorKind::MixedLiteral {
                first_type: first.to_string(),
                second_type: type_.to_string(),
            };
            return Err(CompileError::new(member, kind));
        }
    }
    Ok(())
}

fn validate_call(typed: &TypedExpression, call: &CallExpr) -> Result<(), CompileError> {
    let constant = |expr| ExecutionPlan::new(expr, typed).evaluate_constant();
    let operands: Vec<_> = iter_operands(call).collect();
    match (call.func_name.as_str(), operands.as_slice()) {
        (name @ ("matches" | "find" | "findAll"), [_, pattern, ..]) => {
            // In `matches(text, pattern)`, the server also validates a literal `text` as a pattern.
            let literal_text =
                as_string_literal(&call.args[0]).filter(|_| name == "matches").map(str::to_owned);
            let constant_pattern =
                is_constant(pattern).then(|| constant(pattern).ok()).flatten().flatten();
            for source in literal_text.into_iter().chain(constant_pattern) {
                let describe =
                    |error| CompileError::new(pattern, CompileErrorKind::InvalidPattern(error));
                pattern::validate_for_release(&source, typed.features).map_err(describe)?;
            }
        }
        ("format", [template, IdedExpr { expr: Expr::List(list), .. }]) => {
            if let Some(text) = as_string_literal(template) {
                validate_template(typed, text, &list.elements).map_err(|error| {
                    CompileError::new(template, CompileErrorKind::InvalidTemplate(error))
                })?;
            }
        }
        (INDEX | OPT_INDEX, [_, key]) if is_constant(key) || is_type_name(typed, key) => {
            let mut key = *key;
            while let Expr::Call(CallExpr { func_name, args, .. }) = &key.expr
                && func_name == "dyn"
            {
                key = &args[0];
            }
            let kind = typed.get_type(key).to_kind();
            if !matches!(
                kind,
                Some(
                    CelKind::String
                        | CelKind::Int
                        | CelKind::Uint
                        | CelKind::Double
                        | CelKind::Bool
                )
            ) {
                return Err(CompileError::new(
                    key,
                    CompileErrorKind::InvalidIndex { found: typed.get_type(key).to_string() },
                ));
            }
        }
        _ => {}
    }
    Ok(())
}

fn is_type_name(typed: &TypedExpression, expr: &IdedExpr) -> bool {
    typed.get_type(expr).to_kind() == Some(CelKind::Type)
        && matches!(&expr.expr, Expr::Ident(name) if find_named_type(name).is_some())
}

/// Validates the clauses of the literal `template` against the literal list of `arguments`.
fn validate_template(
    typed: &TypedExpression,
    template: &str,
    arguments: &[IdedExpr],
) -> Result<(), TemplateError> {
    let (clauses, _) = template::parse_template(template)?;
    if clauses.len() != arguments.len() {
        return Err(TemplateError::ArgumentCount {
            clause_count: clauses.len(),
            argument_count: arguments.len(),
        });
    }
    match clauses
        .iter()
        .zip(arguments)
        .find(|(clause, argument)| !is_formattable(typed, clause.verb, argument))
    {
        Some((clause, argument)) => Err(TemplateError::ArgumentType {
            verb: clause.verb,
            found: typed.get_type(argument).to_string(),
        }),
        None => Ok(()),
    }
}

fn is_formattable(typed: &TypedExpression, verb: char, argument: &IdedExpr) -> bool {
    use CelKind::*;
    let kinds: &[CelKind] = match verb {
        's' => {
            &[List, Map, Int, Uint, Double, Bool, String, Timestamp, Bytes, Duration, Type, Null]
        }
        'f' | 'e' => &[Double, String],
        'b' => &[Int, Uint, Bool],
        'x' | 'X' => &[Int, Uint, String, Bytes],
        _ => &[Int, Uint],
    };
    let type_ = typed.get_type(argument);
    let is_literal = matches!(argument.expr, Expr::List(_) | Expr::Map(_));
    (*type_ == self::CelType::Dyn || type_.to_kind().is_some_and(|kind| kinds.contains(&kind)))
        && (!is_literal
            || get_subexpressions(argument)
                .into_iter()
                .all(|member| is_formattable(typed, 's', member)))
}
