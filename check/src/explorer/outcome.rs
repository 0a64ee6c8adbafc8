//! The interface of a test that runs on generated objects, and its results.

use crate::diagnostics::field_pattern::FieldPattern;
use serde_json::Value;
use std::fmt::Display;

pub(crate) trait ObjectTest {
    /// Tests `object`, which is in its stored form.
    fn test_object(&self, object: Value) -> Outcome;

    /// Whether the test is independent of the value at the JSON `pointer` in `object`, as it is of
    /// a field that belongs to another variant.
    fn ignores_value(&self, _object: &Value, _pointer: &str) -> bool {
        false
    }

    /// Returns the field that causes the [`Failure::Unlocated`] of `object`, or an ancestor of it.
    fn locate_failure(&self, _object: &Value) -> FieldPattern {
        FieldPattern::default()
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outcome {
    /// The server rejects the object, so the test does not apply.
    Rejected,
    Tested(Vec<Failure>),
}

impl Outcome {
    pub const PASSED: Outcome = Outcome::Tested(Vec::new());

    pub fn get_failures(&self) -> &[Failure] {
        match self {
            Outcome::Rejected => &[],
            Outcome::Tested(failures) => failures,
        }
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Failure {
    /// An error without a field path, such as serde's.
    Unlocated { message: String },
    /// An error at `field`. If `field` is empty, it belongs to the visited field.
    Located { field: FieldPattern, message: String },
}

impl Failure {
    pub fn new_unlocated(message: impl Display) -> Self {
        Failure::Unlocated { message: message.to_string() }
    }

    pub fn new_located(field: FieldPattern, message: impl Display) -> Self {
        Failure::Located { field, message: message.to_string() }
    }

    pub fn get_message(&self) -> &str {
        let (Failure::Unlocated { message } | Failure::Located { message, .. }) = self;
        message
    }
}
