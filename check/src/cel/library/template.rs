//! Implements `'%s of %d'.format([...])` in the older syntax that Kubernetes uses. The `cel` crate
//! has only the newer one.

use super::conversions::{format_double, format_rfc3339};
use super::standard::invoke_function;
use crate::cel::language::error::TemplateError;
use crate::cel::values::meter::CostMeter;
use crate::cel::values::{ListValue, RuntimeError, Value, create_error};

const DEFAULT_PRECISION: usize = 6;
const MAX_PRECISION: usize = 1000;

/// A `%` directive with its precision and verb, and the literal text before it.
pub(crate) struct FormatClause {
    prefix: String,
    precision: Option<usize>,
    pub verb: char,
}

/// Returns the clauses of `template`, and the literal text after the last clause.
pub(crate) fn parse_template(
    mut template: &str,
) -> Result<(Vec<FormatClause>, String), TemplateError> {
    let (mut clauses, mut literal_text) = (Vec::new(), String::new());
    while let Some((prefix, mut rest)) = template.split_once('%') {
        literal_text += prefix;
        if let Some(rest) = rest.strip_prefix('%') {
            literal_text.push('%');
            template = rest;
            continue;
        }
        let mut precision = None;
        if let Some(tail) = rest.strip_prefix('.') {
            rest = tail.trim_start_matches(|c: char| c.is_ascii_digit());
            precision = Some(
                tail[..tail.len() - rest.len()].parse().or(Err(TemplateError::InvalidPrecision))?,
            );
        }
        let mut chars = rest.chars();
        let verb = chars.next().filter(|verb| "sdfebxXo".contains(*verb));
        let verb = verb.ok_or(TemplateError::InvalidVerb)?;
        clauses.push(FormatClause { prefix: std::mem::take(&mut literal_text), precision, verb });
        template = chars.as_str();
    }
    Ok((clauses, literal_text + template))
}

pub(super) fn format_template(
    template: &str,
    arguments: &ListValue,
    meter: &CostMeter,
) -> Result<String, RuntimeError> {
    let (clauses, end) = parse_template(template).map_err(create_error)?;
    let (mut arguments, mut output) = (arguments.collect_items(meter)?.into_iter(), String::new());
    for clause in clauses {
        let argument = arguments
            .next()
            .ok_or_else(|| create_error("the format has more clauses than arguments"))?
            .into_result()?;
        let mismatch = || {
            create_error(TemplateError::ArgumentType {
                verb: clause.verb,
                found: argument.get_type_name().to_owned(),
            })
        };
        output += &clause.prefix;
        output += &clause.format_argument(&argument, meter).ok_or_else(mismatch)?;
    }
    Ok(output + &end)
}

impl FormatClause {
    fn format_argument(&self, value: &Value, meter: &CostMeter) -> Option<String> {
        let (integer, bytes) = match value {
            Value::Int(number) => (Some(i128::from(*number)), None),
            Value::Uint(number) => (Some(i128::from(*number)), None),
            Value::Bool(flag) if self.verb == 'b' => (Some(i128::from(*flag)), None),
            Value::String(text) => (None, Some(text.as_bytes())),
            Value::Bytes(bytes) => (None, Some(&**bytes)),
            _ => (None, None),
        };
        let (sign, magnitude) =
            (if integer.is_some_and(i128::is_negative) { "-" } else { "" }, integer.map(i128::abs));
        Some(match (self.verb, magnitude) {
            ('s', _) => format_as_string(value, meter)?,
            ('f' | 'e', _) => self.format_decimal(value)?,
            ('d', Some(magnitude)) => format!("{sign}{magnitude}"),
            ('o', Some(magnitude)) => format!("{sign}{magnitude:o}"),
            ('b', Some(magnitude)) => format!("{sign}{magnitude:b}"),
            ('x', Some(magnitude)) => format!("{sign}{magnitude:x}"),
            ('X', Some(magnitude)) => format!("{sign}{magnitude:X}"),
            ('x', None) => bytes?.iter().map(|byte| format!("{byte:02x}")).collect(),
            ('X', None) => bytes?.iter().map(|byte| format!("{byte:02X}")).collect(),
            _ => return None,
        })
    }

    /// Formats `value` for `%f` or `%e` in Go's English locale: `1,234.50` and `1.234500×10⁰³`.
    fn format_decimal(&self, value: &Value) -> Option<String> {
        let number = match value {
            Value::String(name) if matches!(&**name, "NaN" | "Infinity" | "-Infinity") => {
                name.parse().ok()?
            }
            Value::Double(number) => *number,
            _ => return None,
        };
        let (sign, magnitude) = (if number < 0.0 { "-" } else { "" }, number.abs());
        let precision = self.precision.unwrap_or(DEFAULT_PRECISION).min(MAX_PRECISION);
        if !number.is_finite() {
            return Some(if number.is_nan() { "NaN".into() } else { format!("{sign}∞") });
        }
        if self.verb == 'e' {
            let scientific = format!("{magnitude:.DEFAULT_PRECISION$e}");
            let (digits, exponent) = scientific.split_once('e')?;
            let to_superscript =
                |c: char| "⁰¹²³⁴⁵⁶⁷⁸⁹⁻".chars().nth(c.to_digit(10).unwrap_or(10) as usize);
            let exponent = format!("{:+03}", exponent.parse::<i32>().ok()?);
            let exponent: String =
                exponent.trim_start_matches('+').chars().filter_map(to_superscript).collect();
            // Go applies `precision` as the field width.
            return Some(format!("{:>precision$}", format!("{sign}{digits}×10{exponent}")));
        }
        let mut fixed = format!("{magnitude:.precision$}");
        for group_start in (1..fixed.find('.').unwrap_or(fixed.len())).rev().skip(2).step_by(3) {
            fixed.insert(group_start, ',');
        }
        Some(format!("{sign}{fixed}"))
    }
}

/// Formats `value` for `%s`.
fn format_as_string(value: &Value, meter: &CostMeter) -> Option<String> {
    Some(match value {
        Value::List(_) | Value::Map(_) => return format_literal(value, meter),
        Value::Null => "null".into(),
        Value::Type(name) => (*name).into(),
        Value::Double(number) => format_double(*number),
        Value::Timestamp(time) => format_rfc3339(time),
        Value::Opaque(_) => return None,
        _ => invoke_function("string", false, std::slice::from_ref(value)).ok()?.as_str()?.into(),
    })
}

/// Formats `value` for `%s` as a member of a list or map, in a syntax similar to a CEL literal.
fn format_literal(value: &Value, meter: &CostMeter) -> Option<String> {
    Some(match value {
        Value::List(list) => {
            let items: Option<Vec<_>> = list
                .collect_items(meter)
                .ok()?
                .iter()
                .map(|item| format_literal(item, meter))
                .collect();
            format!("[{}]", items?.join(", "))
        }
        Value::Map(map) => {
            let entry =
                |(key, value)| Some((format_literal(&key, meter)?, format_literal(&value, meter)?));
            let mut entries = map
                .collect_entries(meter)
                .ok()?
                .into_iter()
                .map(entry)
                .collect::<Option<Vec<_>>>()?;
            entries.sort();
            let entries: Vec<_> =
                entries.iter().map(|(key, value)| format!("{key}:{value}")).collect();
            format!("{{{}}}", entries.join(", "))
        }
        Value::String(text) => format!("{:?}", &**text),
        Value::Bytes(_) => format!("b{:?}", format_as_string(value, meter)?),
        Value::Timestamp(_) => format!("timestamp({:?})", format_as_string(value, meter)?),
        Value::Duration(_) => format!("duration({:?})", format_as_string(value, meter)?),
        Value::Double(finite) if finite.is_finite() => format!("{finite:.DEFAULT_PRECISION$}"),
        Value::Double(other) => format!("{:?}", format_double(*other)),
        _ => format_as_string(value, meter)?,
    })
}
