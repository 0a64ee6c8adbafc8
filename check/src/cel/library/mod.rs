//! CEL's operators and functions.
//!
//! The `cel` crate implements the standard functions on scalars. This module implements those on
//! lists, maps, optionals and times, the Kubernetes extensions, and the cases in which Go differs
//! from the crate.

mod conversions;
mod lists;
mod named_format;
mod network;
mod operators;
mod optionals;
mod quantity;
mod semantic_version;
mod standard;
mod strings;
pub(crate) mod template;
mod time;
mod url;

pub(super) use named_format::NamedFormat;
pub(super) use standard::call_standard_function;
pub(crate) use standard::get_environment;

use super::language::signatures::Overload;
use super::values::meter::CostMeter;
use super::values::{EvaluationResult, OpaqueValue, Value};

/// The called overload, and the meter that the call is charged to.
#[derive(Clone, Copy)]
pub(super) struct CallContext<'m> {
    pub overload: &'static Overload,
    pub meter: &'m CostMeter<'m>,
}

/// The result of a function. `None` delegates the call to the `cel` crate.
type CallResult<'v> = Option<EvaluationResult<'v>>;

/// The implementation of a group of functions. A method's receiver is the first operand.
pub(super) type FunctionHandler = for<'v> fn(CallContext, &[Value<'v>]) -> CallResult<'v>;

pub(super) fn find_handler(name: &str) -> FunctionHandler {
    match name {
        "bool" | "double" | "duration" | "dyn" | "int" | "string" | "timestamp" | "type"
        | "uint" => conversions::call_conversion,
        "contains" | "startsWith" | "endsWith" | "matches" | "find" | "findAll" | "format"
        | "join" => strings::call_string_function,
        "indexOf" | "lastIndexOf" => |call, operands| {
            lists::call_list_function(call, operands)
                .or_else(|| strings::call_string_function(call, operands))
        },
        "includes" => lists::call_includes,
        "isSorted"
        | "min"
        | "max"
        | "sum"
        | "sort"
        | "@sortByAssociatedKeys"
        | "distinct"
        | "slice"
        | "flatten"
        | "reverse"
        | "lists.range"
        | "sets.contains"
        | "sets.intersects"
        | "sets.equivalent" => lists::call_list_function,
        "hasValue" | "value" | "first" | "last" | "unwrapOpt" => optionals::call_optional_function,
        "url" | "isURL" | "getScheme" | "getHost" | "getHostname" | "getPort"
        | "getEscapedPath" | "getQuery" => url::call_url_function,
        "quantity" | "isQuantity" | "sign" | "isInteger" | "asInteger" | "asApproximateFloat"
        | "add" | "sub" => quantity::call_quantity_function,
        "semver" | "isSemver" | "major" | "minor" | "patch" => {
            semantic_version::call_semver_function
        }
        "isLessThan" | "isGreaterThan" | "compareTo" => |call, operands| {
            call_comparison::<quantity::Quantity>(call, operands)
                .or(call_comparison::<semver::Version>(call, operands))
        },
        "containsCIDR" => network::call_contains_cidr,
        "validate" => named_format::call_format_function,
        _ if name.starts_with("format.") => named_format::call_format_function,
        _ if name.starts_with("optional.") => optionals::call_optional_function,
        _ => operators::find_operator_handler(name).unwrap_or(|_, _| None),
    }
}

/// Implements `isLessThan`, `isGreaterThan` and `compareTo` for quantities and semantic versions.
fn call_comparison<'v, T: OpaqueValue + PartialOrd>(
    call: CallContext,
    operands: &[Value<'v>],
) -> CallResult<'v> {
    let [left, right] = operands else { return None };
    let order = left.downcast::<T>()?.partial_cmp(right.downcast()?)?;
    Some(Ok(match call.overload.name {
        "isLessThan" => Value::Bool(order.is_lt()),
        "isGreaterThan" => Value::Bool(order.is_gt()),
        _ => Value::Int(order as i64),
    }))
}
