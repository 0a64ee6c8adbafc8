//! The CEL functions for substring search, Go regular expressions, `format` and `join`.

use super::{CallContext, CallResult, template};
use crate::cel::values::meter::{WORK_PER_ALLOCATED_BYTE, WORK_PER_NEW_ITEM};
use crate::cel::values::{EvaluationResult, ListValue, Value, create_error};
use crate::release::Feature;

pub(super) fn call_string_function<'v>(
    call: CallContext,
    operands: &[Value<'v>],
) -> CallResult<'v> {
    use Value::{Bool, Int, String};
    Some(match (call.overload.name, operands) {
        ("contains", [String(text), String(substring)]) => Ok(Bool(text.contains(&**substring))),
        ("startsWith", [String(text), String(substring)]) => {
            Ok(Bool(text.starts_with(&**substring)))
        }
        ("endsWith", [String(text), String(substring)]) => Ok(Bool(text.ends_with(&**substring))),
        ("matches" | "find" | "findAll", [String(text), String(pattern)]) => {
            search_pattern(call, text, pattern, usize::MAX)
        }
        ("findAll", [String(text), String(pattern), Int(limit)]) => {
            search_pattern(call, text, pattern, (*limit).try_into().unwrap_or(usize::MAX))
        }
        ("format", [String(template), Value::List(arguments)]) => {
            template::format_template(template, arguments, call.meter).map(Value::from_string)
        }
        ("join", [Value::List(list)]) => join_strings(list, "", call),
        ("join", [Value::List(list), String(separator)]) => join_strings(list, separator, call),
        ("indexOf" | "lastIndexOf", _) => return call_index_past_end(call, operands),
        _ => return None,
    })
}

/// Handles the cases of `indexOf` and `lastIndexOf` in which Go differs from the `cel` crate.
fn call_index_past_end<'v>(call: CallContext, operands: &[Value<'v>]) -> CallResult<'v> {
    let (text, substring) = (operands[0].as_str()?, operands[1].as_str()?);
    let feature = match operands.get(2) {
        Some(Value::Int(offset)) if substring.is_empty() => return Some(Ok(Value::Int(*offset))),
        Some(Value::Int(offset)) if *offset >= operands[0].get_cost_size() as i64 => {
            Feature::IndexBeyondEnd
        }
        None if text.is_empty() && !substring.is_empty() && call.overload.name == "indexOf" => {
            Feature::IndexBeyondEnd
        }
        None if text.is_empty() && !substring.is_empty() => Feature::LastIndexInEmptyString,
        _ => return None,
    };
    let message = format_args!("`{}` starts beyond the end of the string", call.overload.name);
    Some(if call.meter.features.has_feature(feature) {
        Ok(Value::Int(-1))
    } else {
        Err(create_error(message))
    })
}

fn join_strings<'v>(
    list: &ListValue<'v>,
    separator: &str,
    call: CallContext,
) -> EvaluationResult<'v> {
    let items = list.collect_items(call.meter)?;
    let parts: Option<Vec<_>> = items.iter().map(Value::as_str).collect();
    Ok(Value::from_string(
        parts.ok_or_else(|| create_error("only a list of strings can be joined"))?.join(separator),
    ))
}

fn search_pattern<'v>(
    call: CallContext,
    text: &str,
    pattern: &str,
    limit: usize,
) -> EvaluationResult<'v> {
    let (regex, compiled_bytes) = call.meter.patterns.compile_with_size(pattern);
    call.meter.add_work(WORK_PER_ALLOCATED_BYTE * compiled_bytes as u64)?;
    let regex = regex
        .map_err(|cause| create_error(format_args!("Go cannot compile a pattern: {cause}")))?;
    match call.overload.name {
        "matches" => Ok(Value::Bool(regex.is_match(text))),
        "find" => Ok(Value::from_string(regex.find_matches(text, 1).pop().unwrap_or_default())),
        _ => (regex.find_matches(text, limit).into_iter())
            .map(|found| call.meter.add_work(WORK_PER_NEW_ITEM).map(|()| Value::from_string(found)))
            .collect(),
    }
}
