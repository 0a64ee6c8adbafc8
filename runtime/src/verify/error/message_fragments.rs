//! Parts of messages that several checks share.

use super::message::{CompileError, format_decimal};
use crate::analysis::json_members::{JsonMember, count_alternatives, get_member};
use crate::analysis::summary::MAX_COUNTED_KEYS;
use crate::shape::DeserializeMode;
use crate::shape::cursor::UnwrappedShape;
use crate::shape::summary::{MAX_MERGE_DEPTH, Summary, subtree_flags};

/// Appends the key names of `unwrapped` to `error`.
pub(crate) const fn append_key_names(
    mut error: CompileError,
    unwrapped: &UnwrappedShape,
    mode: DeserializeMode,
    level: u8,
) -> CompileError {
    for_each_member!(for member in (unwrapped, mode) {
        match member {
            JsonMember::Key(key) => error = error.append_text(&[" `", key.name, "`"]),
            JsonMember::Merged(cursor, mode) if level < MAX_MERGE_DEPTH => {
                error = append_key_names(error, &cursor.unwrap_shape(), mode, level + 1)
            }
            _ => {}
        }
    });
    error
}

pub(crate) const fn describe_rule_kind(summary: &Summary) -> &'static str {
    if summary.has_flag(subtree_flags::RULE) {
        "a CEL rule"
    } else {
        "a map whose keys are checked by a CEL rule"
    }
}

pub(crate) const fn create_optional_keys_error() -> CompileError {
    message!(
        "{here} rejects unknown keys (through `deny_unknown_fields`, or as a map keyed by an \
         enum), but the API server must keep unknown keys at this position. The schema can then \
         only reject them by counting keys, which works for at most {max} optional keys. Remove \
         `deny_unknown_fields`, or put `#[structural(opaque)]` here",
        max = format_decimal(MAX_COUNTED_KEYS as u64).as_str()
    )
}

/// Formats the Rust type name of `value` in parentheses after a space. The result is empty if the
/// type has no name.
pub(crate) const fn format_type_name(value: &UnwrappedShape) -> CompileError {
    match value.get_type_name() {
        name if name.is_empty() => message!(""),
        name => message!(" (`{name}`)", name),
    }
}
