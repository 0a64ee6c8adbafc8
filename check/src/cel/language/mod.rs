//! The definition of CEL in Kubernetes: types, function signatures, cost models, and the CEL view
//! of a schema.

pub(super) mod cost_model;
pub(crate) mod error;
pub(crate) mod schema;
pub(crate) mod signatures;
pub(crate) mod syntax;
pub(crate) mod types;
