//! The server's validation of numeric bounds, which it truncates when the value is an integer.

use crate::release::{Feature, FeatureSet};
use serde_json::Number;
use std::cmp::Ordering;
use structural_schema_types::{Schema, Type};

/// Converts `number` as Go does on amd64, where an out-of-range value becomes `i64::MIN`.
pub(crate) fn truncate_to_i64(number: f64) -> i64 {
    if number >= i64::MAX as f64 { i64::MIN } else { number as i64 }
}

/// Whether the server accepts `number` as an `integer`: it is below 2^53, and at most a relative
/// error of 1e-9 above a whole number.
pub(crate) fn is_nearly_whole(number: f64) -> bool {
    const MAX_EXACT_INTEGER: f64 = ((1u64 << 53) - 1) as f64;
    let whole = number.trunc();
    number.abs() <= MAX_EXACT_INTEGER
        && (number == whole || whole > 0.0 && (number - whole) / (number + whole) < 1e-9)
}

/// Like [`is_nearly_whole`], but for the release of `features`. From 1.37, the error is relative to
/// the nearest whole number.
pub(super) fn is_accepted_as_integer(number: f64, features: FeatureSet) -> bool {
    let nearest = number.round();
    let is_near = is_nearly_whole(nearest)
        && (number == nearest || (number - nearest).abs() < 1e-9 * nearest.abs());
    match is_nearly_whole(number) {
        result if result == is_near || !features.has_feature(Feature::RoundedIntegers) => result,
        _ => is_near,
    }
}

/// Returns a message for each bound of `schema` that `number` violates.
pub(super) fn describe_bound_violations(
    schema: &Schema,
    number: &Number,
    features: FeatureSet,
) -> impl Iterator<Item = String> {
    let multiple = schema
        .multiple_of
        .and_then(|factor| describe_multiple_of_violation(number, factor, features));
    let bounds = [
        (schema.minimum, schema.exclusive_minimum, Ordering::Less, ["at least", "greater than"]),
        (schema.maximum, schema.exclusive_maximum, Ordering::Greater, ["at most", "less than"]),
    ];
    let bounds =
        bounds.into_iter().filter_map(move |(bound, exclusive, invalid_order, comparisons)| {
            let bound = bound?;
            let order = match number.as_i64() {
                Some(integer) => integer.cmp(&truncate_to_i64(bound)),
                None => number.as_f64()?.partial_cmp(&bound)?,
            };
            (order == invalid_order || exclusive && order.is_eq()).then(|| {
                format!(
                    "{number} must be {} {}",
                    comparisons[usize::from(exclusive)],
                    describe_bound(bound, number)
                )
            })
        });
    multiple.into_iter().chain(bounds)
}

/// Returns a message if `number` is not a multiple of `factor`.
pub(crate) fn describe_multiple_of_violation(
    number: &Number,
    factor: f64,
    features: FeatureSet,
) -> Option<String> {
    let divides = match (number.as_i64(), number.as_f64()?) {
        (Some(integer), _) => truncate_to_i64(factor) > 0 && integer % truncate_to_i64(factor) == 0,
        (None, float) => {
            let quotient = if factor < 1.0 { 1.0 / factor * float } else { float / factor };
            factor > 0.0 && is_accepted_as_integer(quotient, features)
        }
    };
    (!divides).then(|| format!("{number} must be a multiple of {}", describe_bound(factor, number)))
}

fn describe_bound(bound: f64, number: &Number) -> String {
    if number.is_i64() && truncate_to_i64(bound) as f64 != bound {
        format!("{bound}, which the server truncates for an integer to {}", truncate_to_i64(bound))
    } else {
        bound.to_string()
    }
}

/// Whether the Go type for `type_` and `format` can represent `number`.
///
/// The server parses the shortest decimal form, which for the float nearest to `i64::MIN` is
/// outside the range of an `i64`.
fn is_in_range(number: impl ToString, type_: Option<Type>, format: Option<&str>) -> bool {
    let digits = || number.to_string();
    match (type_, format) {
        (Some(Type::Integer), Some("int32")) => digits().parse::<i32>().is_ok(),
        (Some(Type::Integer), Some("uint32")) => digits().parse::<u32>().is_ok(),
        (Some(Type::Integer), Some("uint64")) => digits().parse::<u64>().is_ok(),
        (Some(Type::Integer), _) => digits().parse::<i64>().is_ok(),
        (_, Some("float" | "float32")) => digits().parse::<f32>().is_ok_and(f32::is_finite),
        _ => true,
    }
}

/// Returns the first bound of `schema` that is outside the range of its type and `format`. From
/// 1.36, such a bound rejects every value.
pub(crate) fn find_out_of_range_bound(
    schema: &Schema,
    format: Option<&str>,
) -> Option<(&'static str, f64)> {
    let bounds = [
        ("minimum", schema.minimum),
        ("maximum", schema.maximum),
        ("multipleOf", schema.multiple_of),
    ];
    let is_small_integer =
        |bound: f64| bound.abs() < i32::MAX.into() && bound as u32 as f64 == bound;
    (bounds.into_iter().filter(|_| !schema.int_or_string))
        .filter_map(|(keyword, bound)| Some((keyword, bound?)))
        .find(|(_, bound)| !is_small_integer(*bound) && !is_in_range(bound, schema.type_, format))
}

/// Returns the name of the numeric type that `format` implies, for messages.
pub(crate) fn get_range_name(format: Option<&str>) -> &str {
    format
        .filter(|format| matches!(*format, "int32" | "uint32" | "uint64" | "float" | "float32"))
        .unwrap_or("int64")
}

/// Returns a message if `number` or a bound of `schema` is outside the range of its type and
/// `format`.
pub(super) fn describe_range_violation(
    schema: &Schema,
    format: Option<&str>,
    number: &Number,
    features: FeatureSet,
) -> Option<String> {
    let is_representable = match (number.as_i64(), number.as_f64()) {
        _ if schema.int_or_string => true,
        (Some(0..=0x7fff_ffff), _) => true,
        (Some(integer), _) => is_in_range(integer, schema.type_, format),
        (None, float) => float.is_none_or(|float| is_in_range(float, schema.type_, format)),
    };
    let range = get_range_name(format);
    let message = match find_out_of_range_bound(schema, format) {
        _ if !is_representable => format!("is {number}, which is outside the range of `{range}`"),
        Some((keyword, bound)) => {
            format!(
                "has no valid value, because its `{keyword}` of {bound} is outside the range of \
                 `{range}`"
            )
        }
        None => return None,
    };
    features.has_feature(Feature::TypedFormats).then_some(message)
}
