//! Passes one stored object through the tested type, and back to the server.

use super::codec::Codec;
use super::difference::{describe_value, find_differences};
use super::error::{CodecError, WriteBackError};
use super::minimize::find_failing_field;
use crate::diagnostics::field_pattern::FieldPattern;
use crate::explorer::{Failure, ObjectTest, Outcome, replace_value};
use crate::solver::{SchemaNode, ServedVersion};
use serde_json::Value;
use std::cmp::Reverse;
use structural_schema_types::server::RESOURCE_FIELDS;

pub(super) struct RoundTripRunner<'s> {
    version: ServedVersion<'s>,
    codec: Codec,
    has_transition_rules: bool,
}

impl ObjectTest for RoundTripRunner<'_> {
    fn test_object(&self, stored: Value) -> Outcome {
        let failure = match self.reserialize_object(&stored) {
            Err(CodecError::Read(error)) => Some(Failure::new_unlocated(format_args!(
                "the type cannot read what the server stores: {error}"
            ))),
            Err(CodecError::Write(error)) if error.is_skipped_variant => None,
            Err(error) => Some(Failure::new_unlocated(format_args!(
                "the type cannot serialize the deserialized value: {error}"
            ))),
            Ok(output) if output == stored => None,
            Ok(output) => (self.validate_write_back(&output, &stored).err())
                .map(|(field, error)| Failure::new_located(field, error)),
        };
        Outcome::Tested(failure.into_iter().collect())
    }

    fn ignores_value(&self, object: &Value, pointer: &str) -> bool {
        self.codec.ignores_value(object, |value| replace_value(object, pointer, value))
    }

    fn locate_failure(&self, object: &Value) -> FieldPattern {
        find_failing_field(self.codec, self.version, object)
    }
}

impl<'s> RoundTripRunner<'s> {
    pub fn new(version: ServedVersion<'s>, codec: Codec) -> Self {
        RoundTripRunner { version, codec, has_transition_rules: has_transition_rules(version.root) }
    }

    fn reserialize_object(&self, object: &Value) -> Result<Value, CodecError> {
        let mut output = self.codec.transcode_object(object)?;
        // The type need not have the implicit resource fields.
        if let Value::Object(fields) = &mut output {
            for &(name, _) in RESOURCE_FIELDS {
                if !fields.contains_key(name) {
                    fields.insert(name.into(), object[name].clone());
                }
            }
        }
        Ok(output)
    }

    fn validate_write_back(
        &self,
        output: &Value,
        stored: &Value,
    ) -> Result<(), (FieldPattern, WriteBackError)> {
        let restored = store_output(self.version, output, None)?;
        if restored == *stored {
            return Ok(());
        }
        // A rule such as `self == oldSelf` rejects a different representation of the same value.
        if self.has_transition_rules && self.version.admit_object(stored, Some(stored)).is_ok() {
            store_output(self.version, output, Some(stored))?;
        }
        let second_output = match self.reserialize_object(&restored) {
            Ok(second_output) => second_output,
            Err(CodecError::Read(error)) => {
                return Err((FieldPattern::default(), WriteBackError::Unreadable(error)));
            }
            Err(_) => return Ok(()),
        };
        // List order is ignored, because a `HashSet` has none.
        let mut differences =
            find_differences(self.version.root, output, &second_output).into_iter();
        differences.find(|difference| !difference.is_reordering).map_or(Ok(()), |difference| {
            let [first, second] = [difference.before, difference.after].map(describe_value);
            Err((difference.field, WriteBackError::Unstable { first, second }))
        })
    }
}

fn has_transition_rules(node: SchemaNode) -> bool {
    node.has_rules()
        && (node.iter_rules().any(|rule| rule.is_transition())
            || node.iter_children().any(|(_, child)| has_transition_rules(child)))
}

/// Returns a type's `output` as `version` stores it, as an update of `previous` if given. It fails
/// if the server prunes a field or rejects `output`.
pub(crate) fn store_output(
    version: ServedVersion,
    output: &Value,
    previous: Option<&Value>,
) -> Result<Value, (FieldPattern, WriteBackError)> {
    let stored = version.admit_object(output, previous);
    if !stored.as_ref().is_ok_and(|stored| contains_all_keys(output, stored))
        && let Some(field) = version.find_pruned_fields(output).first()
    {
        return Err((field.into(), WriteBackError::Pruned));
    }
    stored.map_err(|violations| {
        let violation = violations
            .iter()
            .min_by_key(|violation| Reverse(violation.path.len()))
            .unwrap_or(&violations[0]);
        let message = violation.message.clone();
        let error = WriteBackError::Rejected { is_update: previous.is_some(), message };
        ((&violation.path).into(), error)
    })
}

/// Whether `after` has every key of `before`, recursively. This is much faster than computing the
/// pruned fields.
fn contains_all_keys(before: &Value, after: &Value) -> bool {
    match before {
        Value::Object(fields) => fields.iter().all(|(name, value)| {
            after.get(name).is_some_and(|after| contains_all_keys(value, after))
        }),
        Value::Array(items) => {
            items.iter().enumerate().all(|(index, item)| contains_all_keys(item, &after[index]))
        }
        _ => true,
    }
}
