//! Checks the markers that constrain values: bounds, lengths, patterns, formats and enum values.

use super::target::MarkerTarget;
use super::write_back;
use crate::analysis::satisfiability::{
    ExpectedValue, get_enum_value, get_literal_types, is_satisfiable,
};
use crate::const_str;
use crate::shape::summary::node_flags;
use crate::shape::*;
use crate::verify::error::message::{CheckResult, CompileError};
use crate::verify::error::message_fragments::format_type_name;
use structural_schema_types::server::STRING_FORMATS;

/// The minimum magnitude that overflows an `i64`. The API server converts a bound to `i64` to
/// compare it with an integer.
const I64_OVERFLOW_THRESHOLD: f64 = 9_223_372_036_854_775_808.0;

pub(crate) const fn check_bound(
    marker: &Marker,
    number: Number,
    target: &MarkerTarget,
) -> CheckResult {
    const_try!(target.require_type(JsonTypes::NUMBER, marker));
    const_try!(check_number(marker, number, target));
    check_satisfiable(marker, JsonTypes::NUMBER, target)
}

pub(crate) const fn check_enum_values(marker: &Marker, target: &MarkerTarget) -> CheckResult {
    let mut index = 0;
    while let Some(value) = get_enum_value(marker, index) {
        const_try!(check_enum_value(marker, value, target));
        index += 1;
    }
    if index == 0 {
        bail!(
            "`enum_values` on {here} is empty, which the API server treats as no limit. List the \
             values, or remove the attribute"
        );
    }
    Ok(())
}

const fn check_number(marker: &Marker, number: Number, target: &MarkerTarget) -> CheckResult {
    let key = marker.get_key();
    if target.unwrapped.is_quantity() {
        let advice = match marker {
            Marker::EnumValues(_) => "List strings",
            _ => {
                "Use a `validation` rule, such as \
                 `quantity(string(self)).compareTo(quantity('1Gi')) <= 0`"
            }
        };
        bail!(
            "a number in `{key}` on {here} would not limit a `Quantity` that is a string, such as \
             \"500m\", and serde writes every quantity as a string. {advice}",
            key,
            advice
        );
    }
    if !(number.value >= -I64_OVERFLOW_THRESHOLD && number.value < I64_OVERFLOW_THRESHOLD) {
        bail!(
            "`{key}` on {here} is outside the range of an `i64` once rounded to an `f64`, and the \
             API server would then validate every integer incorrectly. Remove `{key}`: the API \
             server stores no integer beyond an `i64` anyway",
            key
        );
    }
    if !number.exact {
        bail!(
            "`{key}` on {here} would be rounded, because the API server keeps a limit as an `f64`. \
             Use a number between -2^53 and 2^53",
            key
        );
    }
    if let Marker::MultipleOf(_) = marker
        && (number.value <= 0.0 || !number.is_whole())
    {
        bail!(
            "`multiple_of` on {here} must be a positive integer, because the API server drops the \
             fraction before checking an integer. Store an integer in a smaller unit, or use a \
             `validation` rule"
        );
    }
    if !number.is_whole() && !JsonTypes::NUMBER.is_subset(target.summary.types) {
        bail!(
            "`{key}` on {here} has a fraction, but the value is an integer, so the API server \
             would drop the fraction. Use an integer",
            key
        );
    }
    Ok(())
}

/// Rejects `marker` if no value of `types` satisfies all the limits of `target`.
const fn check_satisfiable(
    marker: &Marker,
    types: JsonTypes,
    target: &MarkerTarget,
) -> CheckResult {
    if is_satisfiable(&target.unwrapped, ExpectedValue::Any(types)) {
        Ok(())
    } else {
        Err(create_unsatisfiable_error(marker, target))
    }
}

const fn create_unsatisfiable_error(marker: &Marker, target: &MarkerTarget) -> CompileError {
    let cause = match (*marker, target.unwrapped.body) {
        (Marker::Count(Count::MAX_PROPERTIES, _), _)
            if target.unwrapped.find_resource().is_some() =>
        {
            ": `apiVersion`, `kind` and `metadata` count too"
        }
        (
            Marker::Count(Count::MIN_ITEMS, _),
            Shape::List(_, Collection::Set | Collection::OrderedSet),
        ) => ": a set contains each value only once",
        (Marker::Count(Count::MIN_PROPERTIES, _), Shape::Map { .. }) => {
            ": a map contains each key only once"
        }
        _ => "",
    };
    message!("no value of {here}").append_error(format_type_name(&target.unwrapped)).append_error(
        message!(
            " satisfies both `{key}` and its other limits{cause}. Widen or remove one of the \
             limits",
            key = marker.get_key(),
            cause
        ),
    )
}

pub(crate) const fn check_count(
    marker: &Marker,
    count: Count,
    value: i64,
    target: &MarkerTarget,
) -> CheckResult {
    let types = match count.unit {
        CountUnit::Characters => JsonTypes::STRING,
        CountUnit::Items => JsonTypes::LIST,
        CountUnit::Properties => JsonTypes::OBJECT,
    };
    const_try!(target.require_type(types, marker));
    if value < 0 {
        bail!("`{key}` on {here} must be between 0 and `i64::MAX`", key = marker.get_key());
    }
    const_try!(check_satisfiable(marker, types, target));
    write_back::check_count(count, value, target)
}

pub(crate) const fn check_format(
    marker: &Marker,
    format: &str,
    target: &MarkerTarget,
) -> CheckResult {
    if const_str::is_in_list(format, &["int32", "int64"]) {
        const_try!(target.require_type(JsonTypes::INTEGER, marker));
        return check_satisfiable(marker, JsonTypes::NUMBER, target);
    }
    if const_str::is_in_list(format, &["float", "double"]) {
        return if JsonTypes::NUMBER.is_subset(target.summary.types) {
            Ok(())
        } else {
            Err(target.create_type_error("a floating-point number", marker))
        };
    }
    const_try!(target.require_type(JsonTypes::STRING, marker));
    if const_str::is_in_list(format, STRING_FORMATS) {
        return check_satisfiable(marker, JsonTypes::STRING, target);
    }
    let mut error = message!(
        "the API server does not support the format `{format}` on {here}, and would check nothing. \
         Use `pattern`, or one of these formats:",
        format
    );
    for_each!(for supported_format in STRING_FORMATS {
        error = error.append_text(&[" ", supported_format]);
    });
    Err(error)
}

const fn check_enum_value(marker: &Marker, value: Literal, target: &MarkerTarget) -> CheckResult {
    if let Literal::Number(number) = value {
        const_try!(check_number(marker, number, target));
    }
    if !target.summary.types.is_subset(JsonTypes::SCALAR)
        && !target.summary.has_flag(node_flags::FROM_JSON_SCHEMA)
    {
        return Err(target.create_type_error("a string, a number or a boolean", marker));
    }
    const_try!(target.require_type(get_literal_types(value), marker));
    if !is_satisfiable(&target.unwrapped, ExpectedValue::Only(value)) {
        bail!(
            "`enum_values` lists a value that {here} cannot have, given its type and its other \
             limits. Remove that value"
        );
    }
    Ok(())
}
