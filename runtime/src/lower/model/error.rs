//! The error for a shape that has no exact schema.

use std::fmt;

/// The reason that a shape has no exact schema. The const checks prevent these errors, except under
/// `from_json_schema`.
#[derive(Debug)]
pub(crate) struct LoweringError {
    /// The path to the failing node, innermost segment first.
    steps: Vec<String>,
    cause: String,
}

pub(crate) type LoweringResult<T> = Result<T, Box<LoweringError>>;

#[cold]
pub(crate) fn fail_lowering<T>(cause: &str) -> LoweringResult<T> {
    Err(Box::new(LoweringError { steps: Vec::new(), cause: cause.to_owned() }))
}

/// Returns a function that prepends `step` to an error's path. `step` is a key, or `*` for list
/// items and map values.
pub(crate) fn prepend_path(step: &str) -> impl FnOnce(Box<LoweringError>) -> Box<LoweringError> {
    move |mut error| {
        error.steps.push(step.to_owned());
        error
    }
}

impl fmt::Display for LoweringError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if self.steps.is_empty() { "at `." } else { "at `" })?;
        self.steps.iter().rev().try_for_each(|step| write!(formatter, ".{step}"))?;
        write!(formatter, "`, {}", self.cause)
    }
}
