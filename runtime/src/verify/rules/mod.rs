//! Finds the errors in a user's CEL expression that need no type checker: unbalanced brackets,
//! unterminated strings, unknown fields and unknown enum values. It accepts any expression that it
//! cannot resolve.

mod messages;
mod scanner;
mod values;

pub(crate) use scanner::{RuleSubject, check_expression};

use crate::shape::Ref;
use crate::shape::cursor::ShapeCursor;

/// Returns the compile error for `rule` on a value of `shape`, if there is one. The property tests
/// call this function at run time.
pub fn find_rule_error(shape: Ref, rule: &'static str) -> Option<String> {
    let subject = RuleSubject { cursor: ShapeCursor::new(shape), may_be_resource: true };
    let error = check_expression("rule", rule, subject).err()?;
    Some(error.substitute_location(&["the type"]).as_str().to_owned())
}
