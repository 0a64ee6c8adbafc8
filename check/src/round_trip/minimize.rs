//! Finds the field that causes an error for all of its values, which comparing values cannot
//! detect.

use super::codec::Codec;
use super::error::{CodecError, DeserializeError};
use crate::diagnostics::field_pattern::{FieldPattern, PatternSegment};
use crate::explorer::{join_pointer, replace_value};
use crate::solver::{SchemaNode, ServedVersion};
use serde_json::Value;

/// Returns the deepest field of `object` whose removal changes the error of deserializing it. The
/// path is empty if there is no such error.
pub(crate) fn find_failing_field(
    codec: Codec,
    version: ServedVersion,
    object: &Value,
) -> FieldPattern {
    let mut path = FieldPattern::default();
    let Ok(object) = version.admit_object(object, None) else { return path };
    let Err(error @ CodecError::Read(_)) = codec.transcode_object(&object) else { return path };
    // Removing more members cannot locate an error about a missing member.
    if error != CodecError::Read(DeserializeError::Panic) && codec.is_incomplete(&object) {
        return path;
    }
    let mut minimizer = Minimizer { codec, error, object, pointer: String::new() };
    let mut node = version.root;
    while let Some((segment, child)) = minimizer
        .descend_to_cause(node)
        .and_then(|segment| node.get_child(&segment).map(|child| (segment, child)))
    {
        path.0.push(segment);
        node = child;
    }
    // The cause may be the map's key instead of its value.
    path.0.pop_if(|last| *last == PatternSegment::Values);
    path
}

struct Minimizer {
    codec: Codec,
    error: CodecError,
    /// The minimized object, which always produces `error`.
    object: Value,
    pointer: String,
}

impl Minimizer {
    /// Moves `pointer` to the member that causes the error. serde stops at the first error, so
    /// later members are removed first.
    fn descend_to_cause(&mut self, node: SchemaNode) -> Option<PatternSegment> {
        let (member, segment) = match self.object.pointer(&self.pointer)?.clone() {
            Value::Array(items) => {
                let is_cause = !self.try_shrink_value(Value::Array(Vec::new()));
                items
                    .into_iter()
                    .find(|item| is_cause && self.try_shrink_value(vec![item.clone()].into()))?;
                ("0".to_owned(), PatternSegment::Items)
            }
            Value::Object(mut fields) => {
                let mut names: Vec<_> = fields.keys().rev().cloned().collect();
                // Remove tags last, because no variant is deserialized without its tag.
                names.sort_by_key(|name| may_be_tag(node, name));
                let name = names.into_iter().find(|name| {
                    fields.remove(name);
                    !self.try_shrink_value(fields.clone().into())
                })?;
                let is_declared = node.iter_field_names().any(|declared| declared == name);
                (
                    name.clone(),
                    if is_declared { PatternSegment::Field(name) } else { PatternSegment::Values },
                )
            }
            _ => return None,
        };
        self.pointer = join_pointer(&self.pointer, &member);
        Some(segment)
    }

    /// Replaces the value at `pointer` with the smaller `value` if that preserves the error, and
    /// returns whether it did.
    fn try_shrink_value(&mut self, value: Value) -> bool {
        let smaller = replace_value(&self.object, &self.pointer, value);
        let keeps_error =
            self.codec.transcode_object(&smaller).is_err_and(|error| error == self.error);
        if keeps_error {
            self.object = smaller;
        }
        keeps_error
    }
}

fn may_be_tag(parent: SchemaNode, name: &str) -> bool {
    let has_variants = parent.schema.branches().next().is_some();
    parent.get_field(name).is_some_and(|field| !field.schema.enum_.is_empty())
        || has_variants && parent.schema.required.iter().any(|required| required == name)
}
