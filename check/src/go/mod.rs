//! The Go library behavior that the server exposes: regular expressions and string formats.

pub(crate) mod format;
pub(crate) mod pattern;
