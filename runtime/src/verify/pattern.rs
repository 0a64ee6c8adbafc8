//! Checks a `pattern` that is not a literal. The derive checks literals with the same function.

use structural_schema_types::pattern_syntax::find_pattern_error;

/// Returns `pattern`, or raises a compile error at the caller's span.
#[track_caller]
pub const fn check_pattern(pattern: &'static str) -> &'static str {
    if let Some(error) = find_pattern_error(pattern) {
        message!("this `pattern` {cause}", cause = error.describe()).raise(&[]);
    }
    pattern
}
