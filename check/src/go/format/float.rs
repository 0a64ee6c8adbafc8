//! Go's formatting of floating-point numbers.

use std::fmt::{Display, LowerExp};

/// Formats `number` as Go's `%g` does. Returns `None` for an infinity or NaN.
pub(crate) fn format_go_float(number: impl Display + LowerExp) -> Option<String> {
    let scientific = format!("{number:e}");
    let (digits, exponent) = scientific.split_once('e')?;
    Some(match exponent.parse::<i32>().ok()? {
        -4..6 => number.to_string(),
        exponent => format!("{digits}e{exponent:+03}"),
    })
}
