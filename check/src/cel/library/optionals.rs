//! The CEL functions that create and unwrap optionals.

use super::{CallContext, CallResult};
use crate::cel::values::{ListValue, MapValue, Value, create_error};

pub(super) fn call_optional_function<'v>(
    call: CallContext,
    operands: &[Value<'v>],
) -> CallResult<'v> {
    let item = |list: &ListValue<'v>, index: Option<usize>| {
        let index = index.filter(|index| *index < list.len());
        index.map(|index| list.get_item(index, call.meter)).transpose().map(Value::from_option)
    };
    Some(match (call.overload.name, operands) {
        ("hasValue", [Value::Optional(value)]) => Ok(Value::Bool(value.is_some())),
        ("value", [Value::Optional(value)]) => value
            .as_deref()
            .cloned()
            .ok_or_else(|| create_error("`value()` was called on an empty optional")),
        ("optional.none", []) => Ok(Value::Optional(None)),
        ("optional.of", [value]) => Ok(Value::from_option(Some(value.clone()))),
        ("optional.ofNonZeroValue", [value]) => {
            Ok(Value::from_option((!is_zero_value(value)).then(|| value.clone())))
        }
        ("first", [Value::List(list)]) => item(list, Some(0)),
        ("last", [Value::List(list)]) => item(list, list.len().checked_sub(1)),
        ("optional.unwrap" | "unwrapOpt", [Value::List(list)]) => {
            list.collect_items(call.meter).and_then(|items| {
                let unwrap = |item| match item {
                    Value::Optional(value) => value.as_deref().cloned().map(Ok),
                    _ => Some(Err(create_error("only a list of optionals can be unwrapped"))),
                };
                items.into_iter().filter_map(unwrap).collect()
            })
        }
        _ => return None,
    })
}

/// Whether `value` is the zero value of its type. A list or map from the object never is, even if
/// it is empty.
fn is_zero_value(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) | Value::Int(0) | Value::Uint(0) | Value::Double(0.0) => {
            true
        }
        Value::String(_)
        | Value::Bytes(_)
        | Value::List(ListValue::Constructed(_))
        | Value::Map(MapValue::Constructed(_)) => value.get_cost_size() == 0,
        Value::Duration(duration) => duration.is_zero(),
        // Go's zero time is the start of the year 1.
        Value::Timestamp(time) => {
            time.timestamp() == -62_135_596_800 && time.timestamp_subsec_nanos() == 0
        }
        _ => false,
    }
}
