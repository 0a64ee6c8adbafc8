//! Checks that a path, such as a printer column's, resolves to a field of the expected type.

pub(crate) mod field_path;
pub(crate) mod kube;
pub(crate) mod resolver;
