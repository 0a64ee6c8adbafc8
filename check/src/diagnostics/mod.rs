//! Violations, and the paths that locate them in a document.

pub(crate) mod field_pattern;
pub(crate) mod json_path;
pub(crate) mod path;
pub(crate) mod violation;
