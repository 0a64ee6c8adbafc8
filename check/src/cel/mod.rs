//! The Common Expression Language as Kubernetes configures it.
//!
//! The `cel` crate parses expressions and implements the standard functions on scalars. Everything
//! else is implemented here, because it must match the server's costs and edge cases. Each module
//! imports only from earlier rows:
//!
//! | Module | Responsibility |
//! |---|---|
//! | `language` | Types, function signatures, cost models, and the CEL view of a schema |
//! | `typecheck` | Infers the type of each subexpression |
//! | `cost` | Estimates the worst-case cost of an expression |
//! | `values` | Runtime values and cost metering |
//! | `library` | Operators and functions |
//! | `interpreter` | Evaluates an expression |

pub(crate) mod cost;
pub(crate) mod interpreter;
pub(crate) mod language;
pub(crate) mod library;
pub(crate) mod typecheck;
pub(crate) mod values;
