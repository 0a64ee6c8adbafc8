//! The type conversions in which Go differs from the `cel` crate. The crate handles all others.

use super::{CallContext, CallResult};
use crate::cel::values::{Value, create_error};
use crate::diagnostics::violation::QuotedString;
use crate::go::format::float::format_go_float;
use crate::go::format::time;
use chrono::{DateTime, FixedOffset, TimeDelta};

pub(super) fn call_conversion<'v>(call: CallContext, operands: &[Value<'v>]) -> CallResult<'v> {
    let ([operand], name) = (operands, call.overload.name) else { return None };
    Some(Ok(match (name, operand) {
        ("dyn", _) | ("string", Value::String(_)) => operand.clone(),
        ("type", _) => Value::Type(operand.get_type_name()),
        ("string", Value::Double(number)) => Value::from_string(format_double(*number)),
        ("string", Value::Timestamp(time)) => Value::from_string(format_rfc3339(time)),
        ("int", Value::Duration(duration)) => Value::Int(duration.num_nanoseconds()?),
        // The server's type checker accepts this call, but its evaluator does not.
        ("duration", Value::Int(_)) => {
            return Some(Err(create_error("the server cannot convert an `int` to a `duration`")));
        }
        (_, Value::String(source)) => return convert_string(name, source),
        _ => return None,
    }))
}

fn convert_string<'v>(name: &str, source: &str) -> CallResult<'v> {
    let create_conversion_error =
        || Err(create_error(format_args!("{} is not a valid `{name}`", QuotedString(source))));
    let overflows = || {
        source.contains(|c: char| c.is_ascii_digit()) && source.parse().is_ok_and(f64::is_infinite)
    };
    Some(match name {
        "duration" => time::parse_go_duration(source)
            .map_or_else(create_conversion_error, |nanoseconds| {
                Ok(Value::Duration(TimeDelta::nanoseconds(nanoseconds)))
            }),
        "bool" if source == "T" || source == "F" => Ok(Value::Bool(source == "T")),
        "timestamp" if time::parse_timestamp(source).is_none() => create_conversion_error(),
        "uint" if source.starts_with('+') => create_conversion_error(),
        "double" if overflows() => create_conversion_error(),
        _ => return None,
    })
}

/// Formats `time` as Go does, without trailing zeros in the fraction.
pub(super) fn format_rfc3339(time: &DateTime<FixedOffset>) -> String {
    let zone = time.format("%:z").to_string().replace("+00:00", "Z");
    let local = time.format("%Y-%m-%dT%H:%M:%S%.9f").to_string();
    format!("{}{zone}", local.trim_end_matches('0').trim_end_matches('.'))
}

/// Formats `number` like Go's `%g`.
pub(super) fn format_double(number: f64) -> String {
    format_go_float(number).unwrap_or_else(|| match number {
        f64::INFINITY => "+Inf".into(),
        f64::NEG_INFINITY => "-Inf".into(),
        _ => "NaN".into(),
    })
}
