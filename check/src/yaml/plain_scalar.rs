//! Resolves the type of a plain (unquoted) scalar as kubectl does.

/// The resolved type and value of a scalar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ScalarType {
    Null,
    Bool(bool),
    /// An integer in the range of an `i64` or a `u64`.
    Integer(i128),
    /// A float, possibly infinite or NaN, which JSON cannot represent.
    Float(f64),
    /// A string, including dates and timestamps.
    String,
}

pub(super) fn resolve_plain_scalar(text: &str) -> ScalarType {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => ScalarType::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            ScalarType::Bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            ScalarType::Bool(false)
        }
        ".nan" | ".NaN" | ".NAN" => ScalarType::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => ScalarType::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => ScalarType::Float(f64::NEG_INFINITY),
        _ => parse_number(text).unwrap_or(ScalarType::String),
    }
}

fn parse_number(text: &str) -> Option<ScalarType> {
    let is_between_digits = |(offset, _): (usize, &str)| {
        text[..offset].ends_with(|c: char| c.is_ascii_digit())
            && text[offset + 1..].starts_with(|c: char| c.is_ascii_digit())
    };
    match text.as_bytes().first()? {
        b'0'..=b'9' | b'+' | b'-' => {}
        b'.' if text.match_indices('_').all(is_between_digits) => {}
        _ => return None,
    }
    let text = text.replace('_', "");
    // Rust also parses `-inf` and `+nan`. For kubectl those are strings, as is a number that
    // overflows a float.
    let float = || text.parse().ok().filter(|float: &f64| float.is_finite());
    parse_integer(&text).map(ScalarType::Integer).or_else(|| float().map(ScalarType::Float))
}

/// Parses `text` as a Go integer literal, in which a leading zero means octal.
fn parse_integer(text: &str) -> Option<i128> {
    let unsigned = text.trim_prefix(['+', '-']);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    if digits.starts_with(['+', '-']) {
        // Only `0b` may be followed by a sign.
        return i64::from_str_radix(text.strip_prefix("0b")?, 2).ok().map(i128::from);
    }
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let value = if text.starts_with('-') { -magnitude } else { magnitude };
    (unsigned == text || i64::try_from(value).is_ok()).then_some(value)
}
