//! Patterns for string types that both `impls` and `from_json_schema` use.
//!
//! A string type's pattern matches every string that the type writes and none that it cannot read.
//! It does not rely on a format, because a rule on map keys has only the pattern. It must mean the
//! same in Go and Rust, so it has no `\d`. A part with alternatives includes its own parentheses.
#![allow(dead_code, unused_macros, reason = "each feature uses only some of the patterns")]

#[macro_use]
pub(crate) mod builder;
#[macro_use]
pub(crate) mod calendar;
pub(crate) mod net;
pub(crate) mod url;
pub(crate) mod uuid;
