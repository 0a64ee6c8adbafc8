//! Calls the `cel` crate's functions: conversions, and string and address functions.

use super::CallContext;
use super::network::NetworkAddress;
use crate::cel::values::{EvaluationResult, Value, create_error};
use cel::common::types::*;
use cel::common::value::{CowVal, Val};
use cel::{Env, ExecutionError, extensions};
use std::sync::LazyLock;

/// Returns the `cel` crate's environment of functions and macros. They are a superset of those in
/// Kubernetes, and the type checker rejects the others.
pub(crate) fn get_environment() -> &'static Env {
    static ENVIRONMENT: LazyLock<Env> = LazyLock::new(|| {
        let mut env = Env::stdlib();
        for library in [
            extensions::two_var_comprehensions,
            extensions::lists,
            extensions::strings,
            extensions::network,
        ] {
            env.add_extension(library).expect("no two libraries declare the same function");
        }
        env
    });
    &ENVIRONMENT
}

pub(in crate::cel) fn call_standard_function<'v>(
    call: CallContext,
    operands: &[Value<'v>],
) -> EvaluationResult<'v> {
    invoke_function(call.overload.name, call.overload.is_method, operands)
}

pub(super) fn invoke_function<'v>(
    name: &str,
    is_method: bool,
    operands: &[Value],
) -> EvaluationResult<'v> {
    if let Some(result) = super::time::call_time_function(name, operands) {
        return result;
    }
    let arguments: Option<Vec<_>> = operands.iter().map(convert_to_cel).collect();
    let function = arguments.as_ref().and_then(|arguments| {
        get_environment().function(name)?.find_overload(is_method, arguments)
    });
    let Some((function, arguments)) = function.zip(arguments) else {
        let types: Vec<_> = operands.iter().map(Value::get_type_name).collect();
        return Err(create_error(format_args!(
            "`{}` does not apply to `{}`",
            name.replace(['_', '@'], ""),
            types.join("` and `")
        )));
    };
    convert_cel_result(function(arguments))
}

/// Converts `value` to the crate's type. Returns `None` for a type that the crate's functions never
/// receive.
pub(super) fn convert_to_cel<'b>(value: &'b Value) -> Option<CowVal<'b, 'static>> {
    Some(match value {
        Value::Bool(flag) => CowVal::owned(CelBool::from(*flag)),
        Value::Int(number) => CowVal::owned(CelInt::from(*number)),
        Value::Uint(number) => CowVal::owned(CelUInt::from(*number)),
        Value::Double(number) => CowVal::owned(CelDouble::from(*number)),
        Value::String(text) => CowVal::owned(CelString::from(text.to_string())),
        Value::Bytes(bytes) => CowVal::owned(CelBytes::from(bytes.to_vec())),
        _ => CowVal::Borrowed(&*value.downcast::<NetworkAddress>()?.0),
    })
}

pub(super) fn convert_cel_result<'v>(
    result: Result<CowVal<'_, 'static>, ExecutionError>,
) -> EvaluationResult<'v> {
    match result {
        Ok(value) => convert_cel_value(&*value)
            .ok_or_else(|| create_error("a function returned a value of an unsupported type")),
        Err(ExecutionError::FunctionError { message, .. }) => Err(create_error(message)),
        Err(other) => Err(create_error(other)),
    }
}

fn convert_cel_value<'v>(value: &(dyn Val + 'static)) -> Option<Value<'v>> {
    Some(match value.get_type().kind() {
        Kind::Boolean => Value::Bool(*value.downcast_ref::<CelBool>()?.inner()),
        Kind::Int => Value::Int(*value.downcast_ref::<CelInt>()?.inner()),
        Kind::UInt => Value::Uint(*value.downcast_ref::<CelUInt>()?.inner()),
        Kind::Double => Value::Double(*value.downcast_ref::<CelDouble>()?.inner()),
        Kind::String => Value::from_string(value.downcast_ref::<CelString>()?.inner()),
        Kind::Bytes => Value::Bytes(value.downcast_ref::<CelBytes>()?.inner().into()),
        Kind::List => value
            .downcast_ref::<CelList>()?
            .inner()
            .iter()
            .map(|item| convert_cel_value(&**item))
            .collect::<Option<_>>()?,
        Kind::Opaque => Value::from_opaque(NetworkAddress(value.clone_as_boxed())),
        _ => return None,
    })
}
