//! Accessors for the `cel` crate's syntax tree.

use cel::IdedExpr;
use cel::common::ast::{
    CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue, MapEntryExpr, MapExpr,
};

/// The variable to which the parser binds the receiver of `optMap`. Go's parser duplicates the
/// receiver instead.
pub(crate) const RECEIVER_VARIABLE: &str = "@target";

/// The variable in which a macro accumulates its result.
pub(crate) const ACCUMULATOR_VARIABLE: &str = "@result";

/// The function that the loop step of `transformMap` and `transformMapEntry` calls.
pub(crate) const MAP_INSERT: &str = "cel.@mapInsert";

/// Returns the receiver of `call`, if any, followed by its arguments.
pub(crate) fn iter_operands(call: &CallExpr) -> impl Iterator<Item = &IdedExpr> {
    call.target.as_deref().into_iter().chain(&call.args)
}

pub(crate) fn iter_entries(map: &MapExpr) -> impl Iterator<Item = &MapEntryExpr> {
    map.entries.iter().filter_map(|entry| match &entry.expr {
        EntryExpr::MapEntry(entry) => Some(entry),
        EntryExpr::StructField(_) => None,
    })
}

/// Returns the direct subexpressions of `expr`.
pub(crate) fn get_subexpressions(expr: &IdedExpr) -> Vec<&IdedExpr> {
    match &expr.expr {
        Expr::Call(call) => iter_operands(call).collect(),
        Expr::Select(select) => vec![&select.operand],
        Expr::List(list) => list.elements.iter().collect(),
        Expr::Map(map) => iter_entries(map).flat_map(|entry| [&entry.key, &entry.value]).collect(),
        Expr::Comprehension(comprehension) => {
            vec![
                &comprehension.iter_range,
                &comprehension.accu_init,
                &comprehension.loop_cond,
                &comprehension.loop_step,
                &comprehension.result,
            ]
        }
        _ => Vec::new(),
    }
}

/// Returns the depth of `tree`. It is iterative, because its result determines the stack size.
pub(crate) fn compute_depth(tree: &IdedExpr) -> usize {
    let (mut level, mut depth) = (vec![tree], 0);
    while !level.is_empty() {
        level = level.into_iter().flat_map(get_subexpressions).collect();
        depth += 1;
    }
    depth
}

pub(crate) fn as_string_literal(expr: &IdedExpr) -> Option<&str> {
    if let Expr::Literal(LiteralValue::String(text)) = &expr.expr {
        Some(text.inner())
    } else {
        None
    }
}

/// Whether `comprehension` never iterates, and only binds its accumulator for the result
/// expression.
pub(crate) fn is_binding(comprehension: &ComprehensionExpr) -> bool {
    let Expr::Literal(literal) = &comprehension.loop_cond.expr else { return false };
    matches!(literal, LiteralValue::Boolean(condition) if !condition.inner())
}

pub(crate) fn is_conversion(call: &CallExpr) -> bool {
    let types = [
        "bool",
        "bytes",
        "double",
        "duration",
        "int",
        "string",
        "timestamp",
        "type",
        "uint",
        "dyn",
    ];
    call.target.is_none() && types.contains(&call.func_name.as_str())
}

/// Whether the server evaluates `expr` once, at compile time.
pub(crate) fn is_constant(expr: &IdedExpr) -> bool {
    match &expr.expr {
        Expr::Literal(_) => true,
        Expr::List(_) | Expr::Map(_) => get_subexpressions(expr).into_iter().all(is_constant),
        Expr::Call(call) => is_conversion(call) && call.args.iter().all(is_constant),
        _ => false,
    }
}
