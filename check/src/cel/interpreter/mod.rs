//! Evaluates an expression in the same steps as the server, so that the runtime cost is identical.

mod call;
mod evaluate;
mod plan;

pub(crate) use plan::ExecutionPlan;
