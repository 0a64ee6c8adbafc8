//! Compiles the CEL rules of a schema, enforces their cost limits, and runs them on values.

pub(crate) mod compile;
pub(crate) mod cost_limits;
pub(crate) mod runner;

pub(crate) use compile::{CompileOptions, RuleTree};
pub(crate) use runner::RuleRunner;
