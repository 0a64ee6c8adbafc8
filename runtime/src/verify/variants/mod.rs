//! Checks enums and `#[serde(flatten)]`: whether the fields of several variants or structs can
//! share one object.

pub(crate) mod fast_path;
pub(crate) mod flatten;
pub(crate) mod key_sharing;
pub(crate) mod key_uses;
#[cfg(test)]
mod tests;
