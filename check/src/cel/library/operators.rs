//! CEL's operators and `size`. The `cel` crate implements the arithmetic.

use super::standard::{convert_cel_result, convert_to_cel};
use super::{CallContext, CallResult, FunctionHandler};
use crate::cel::values::{Value, replace_error};
use cel::common::ast::operators::*;
use cel::common::value::CowVal;
use std::cmp::Ordering;

pub(super) fn find_operator_handler(name: &str) -> Option<FunctionHandler> {
    Some(match name {
        EQUALS => {
            |call, operands| Some(operands[0].equals(&operands[1], call.meter).map(Value::Bool))
        }
        NOT_EQUALS => |call, operands| {
            Some(
                replace_error(operands[0].equals(&operands[1], call.meter), false)
                    .map(|equal| Value::Bool(!equal)),
            )
        },
        LESS => |_, operands| call_ordering(operands, Ordering::is_lt),
        LESS_EQUALS => |_, operands| call_ordering(operands, Ordering::is_le),
        GREATER => |_, operands| call_ordering(operands, Ordering::is_gt),
        GREATER_EQUALS => |_, operands| call_ordering(operands, Ordering::is_ge),
        LOGICAL_NOT => |_, operands| {
            if let [Value::Bool(flag)] = operands { Some(Ok(Value::Bool(!flag))) } else { None }
        },
        NOT_STRICTLY_FALSE => {
            |_, operands| Some(Ok(Value::Bool(!matches!(operands, [Value::Bool(false)]))))
        }
        IN => call_membership,
        ADD | SUBSTRACT | MULTIPLY | DIVIDE | MODULO | NEGATE => call_arithmetic,
        "size" => |_, operands| Some(Ok(Value::Int(operands[0].get_length()? as i64))),
        _ => return None,
    })
}

fn call_ordering<'v>(operands: &[Value<'v>], predicate: fn(Ordering) -> bool) -> CallResult<'v> {
    Some(Ok(Value::Bool(predicate(operands[0].compare_order(&operands[1])?))))
}

fn call_membership<'v>(call: CallContext, operands: &[Value<'v>]) -> CallResult<'v> {
    let is_found = match operands {
        [target, Value::List(list)] => list.contains(target, call.meter),
        [key, Value::Map(map)] => map
            .get_value(key, call.meter)
            .and_then(|entry| Ok(entry.map(Value::into_result).transpose()?.is_some())),
        _ => return None,
    };
    Some(is_found.map(Value::Bool))
}

pub(super) fn call_arithmetic<'v>(call: CallContext, operands: &[Value<'v>]) -> CallResult<'v> {
    let name = call.overload.name;
    let (left, right) = match operands {
        [Value::List(left), Value::List(right)] if name == ADD => {
            return Some(left.concatenate_list(right, call.meter).map(Value::List));
        }
        [Value::Duration(_) | Value::Timestamp(_), _] => {
            return super::time::call_time_function(name, operands);
        }
        [operand] => {
            return Some(convert_cel_result(
                convert_to_cel(operand)?.as_negator()?.negate().map(CowVal::Owned),
            ));
        }
        _ => (convert_to_cel(&operands[0])?, convert_to_cel(&operands[1])?),
    };
    Some(convert_cel_result(match name {
        ADD => left.as_adder()?.add(&*right),
        SUBSTRACT => left.as_subtractor()?.sub(&*right),
        MULTIPLY => left.as_multiplier()?.mul(&*right),
        DIVIDE => left.as_divider()?.div(&*right),
        _ => left.as_modder()?.modulo(&*right),
    }))
}
