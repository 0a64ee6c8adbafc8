//! The target of a marker, and the type checks that all markers share.

use crate::analysis::json_members::find_key;
use crate::analysis::traversal::{CostMode, summarize_with_error};
use crate::const_str;
use crate::shape::cursor::{ShapeCursor, UnwrappedShape};
use crate::shape::summary::{Summary, node_flags};
use crate::shape::*;
use crate::verify::error::message::{CheckResult, CompileError};
use crate::verify::error::message_fragments::{append_key_names, format_type_name};
use crate::verify::rules::RuleSubject;

/// The value that a marker applies to.
pub(crate) struct MarkerTarget {
    pub unwrapped: UnwrappedShape,
    /// The summary of the value. Its costs exclude `immutable` rules.
    pub summary: Summary,
    pub rule_subject: RuleSubject,
}

impl MarkerTarget {
    pub const fn from_cursor(cursor: ShapeCursor) -> MarkerTarget {
        MarkerTarget {
            unwrapped: cursor.unwrap_shape(),
            rule_subject: RuleSubject { cursor, may_be_resource: false },
            summary: summarize_with_error(cursor, CostMode::WithoutImmutable).0,
        }
    }

    /// Rejects `marker` unless the value may have one of `types`.
    pub const fn require_type(&self, types: JsonTypes, marker: &Marker) -> CheckResult {
        if self.summary.types.intersects(types) && !self.summary.has_flag(node_flags::ANY_JSON) {
            Ok(())
        } else {
            Err(self.create_type_error(types.describe(), marker))
        }
    }

    /// Rejects `marker` unless the value is always an object.
    pub const fn require_object(&self, marker: &Marker) -> CheckResult {
        if self.summary.types.is(JsonTypes::OBJECT)
            || self.summary.has_flag(node_flags::FROM_JSON_SCHEMA)
        {
            Ok(())
        } else {
            Err(self.create_type_error("an object", marker))
        }
    }

    /// Rejects `names[index]` if it is a duplicate or not a field of the value. The message refers
    /// to the value as `owner_description`.
    pub const fn check_field_name(
        &self,
        key: &str,
        names: &[&str],
        index: usize,
        owner_description: &str,
    ) -> CheckResult {
        let name = names[index];
        if const_str::is_in_list(name, names.split_at(index).0) {
            bail!("`{key}` on {here} names `{name}` twice. Remove one", key, name);
        }
        if find_key(self.unwrapped.cursor, name).is_some() {
            return Ok(());
        }
        let error = message!(
            "`{key}` on {here} names `{name}`, which is not a field of {owner_description}",
            key,
            name,
            owner_description
        );
        Err(append_key_names(
            error.append_text(&[". Use one of the serialized names:"]),
            &self.unwrapped,
            DeserializeMode::Value,
            0,
        ))
    }

    pub const fn create_type_error(&self, expected: &str, marker: &Marker) -> CompileError {
        let error = message!(
            "`{key}` needs {expected}, but {here} is {found}",
            key = marker.get_key(),
            expected,
            found = self.summary.types.describe()
        )
        .append_error(format_type_name(&self.unwrapped));
        error.append_text(&[match (self.unwrapped.body, marker) {
            (Shape::List(..), Marker::Count(Count { upper: true, .. }, _)) => {
                ". Use `max_items` for the list, or `items(...)` for each item"
            }
            (Shape::List(..), Marker::Count(..)) => {
                ". Use `min_items` for the list, or `items(...)` for each item"
            }
            (Shape::List(..), _) => ". To limit each item, put the attribute inside `items(...)`",
            (Shape::Map { .. }, _) => {
                ". To limit each value, put the attribute inside `values(...)`"
            }
            (Shape::Any, _) => ". Name the type that the value has with `with = ...`",
            (Shape::Integer(_) | Shape::Float(_), Marker::Count(..)) => {
                ". Limit a number with `minimum` and `maximum`"
            }
            (Shape::String(_), Marker::Bound(..) | Marker::Count(..)) => {
                ". Limit a string with `min_length` and `max_length`"
            }
            (Shape::Enum(_), _) => ". Move the attribute to a variant, or to a field of a variant",
            _ => ". Remove the attribute, or move it to a field of that type",
        }])
    }
}
