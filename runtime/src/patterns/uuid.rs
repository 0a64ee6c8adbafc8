//! Patterns for UUIDs.

use super::builder::HEX_DIGIT;

pub const SIMPLE: &str = concat_pattern!(HEX_DIGIT, "{32}");
pub const HYPHENATED: &str =
    concat_pattern!(HEX_DIGIT, "{8}(-", HEX_DIGIT, "{4}){3}-", HEX_DIGIT, "{12}");

/// A UUID with all hyphens or none, as the parser requires. The format `uuid` makes each hyphen
/// optional.
pub const UUID: &str = anchored!(alternation!(SIMPLE, HYPHENATED));
