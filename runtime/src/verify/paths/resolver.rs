//! Resolves a path, such as a rule's `field_path`, against a shape.

use super::kube::find_missing_key_cause;
use crate::analysis::json_members::{
    ANY, MemberIter, find_typed_map_values, may_catch_all_contain,
};
use crate::analysis::traversal::compute_summary;
use crate::const_str;
use crate::shape::cursor::ShapeCursor;
use crate::shape::summary::node_flags;
use crate::shape::*;
use crate::verify::error::message::CompileError;
use crate::verify::error::message_fragments::append_key_names;
use structural_schema_types::field_path::{Key, split_first_step};
use structural_schema_types::server::is_resource_field;

/// The maximum number of path steps to check. It keeps recursion within the const evaluator's stack
/// limit.
const MAX_STEPS: u8 = 48;

#[derive(Clone, Copy)]
pub(crate) enum PathSyntax {
    /// `.name` and `['name']`, through declared keys only.
    FieldPath,
    /// `.name`, through declared keys only.
    Dots,
    /// A JSONPath. Only its leading `.name` steps are resolved, while the shape is known.
    JsonPath,
}

/// The accumulated result of resolving a path in all variants that declare its keys.
pub(crate) struct PathResolver {
    syntax: PathSyntax,
    /// Whether the path has entered a value with `no_nested_defaults`.
    hides_defaults: bool,
    /// The JSON types of the values before the end of the path.
    pub parent_types: JsonTypes,
    pub end_types: JsonTypes,
    /// Whether serde may write null at the end of the path.
    pub may_end_in_null: bool,
    /// Whether a value before the end of the path may be any JSON, so that the schema declares
    /// nothing inside that value.
    pub passes_any_json: bool,
    /// A key on the path that a stored object can lack although serde deserializes a value for it,
    /// with the cause and the fix.
    pub missing_key: Option<(&'static str, &'static str)>,
}

pub(crate) enum PathResult<'a> {
    Resolved,
    Unknown,
    Malformed,
    /// The path step that matches no field, and the cursor of its parent.
    UnknownField(&'a str, ShapeCursor),
}

pub(crate) const fn create_any_json_error(error: CompileError) -> CompileError {
    error.append_text(&[
        " passes through a value that is free-form JSON in one of its variants, so the schema \
         declares no fields there. Choose a field outside that enum, or give that variant a type",
    ])
}

pub(crate) const fn create_unknown_field_error(
    error: CompileError,
    step: &str,
    cursor: ShapeCursor,
) -> CompileError {
    let (error, summary) = (
        error.append_error(message!(" does not resolve: there is no field `{step}`.", step)),
        compute_summary(cursor),
    );
    if summary.keys == 0 || !summary.types.intersects(JsonTypes::OBJECT) {
        return error.append_error(message!(
            " The value before `{step}` is {step_result} with no declared fields, so end the path \
             there",
            step,
            step_result = summary.types.describe()
        ));
    }
    append_key_names(
        error.append_text(&[" Use one of the serialized names:"]),
        &cursor.unwrap_shape(),
        DeserializeMode::Value,
        0,
    )
}

impl PathResolver {
    pub const fn new(syntax: PathSyntax) -> PathResolver {
        PathResolver {
            syntax,
            hides_defaults: false,
            parent_types: JsonTypes::NONE,
            end_types: JsonTypes::NONE,
            may_end_in_null: false,
            passes_any_json: false,
            missing_key: None,
        }
    }

    pub const fn resolve_path<'a>(&mut self, cursor: ShapeCursor, path: &'a str) -> PathResult<'a> {
        self.resolve_steps(cursor, path, 0, 0)
    }

    /// Resolves `path` against the value at `cursor`. `steps` is the number of steps resolved so
    /// far, and `unroll_count` that of the unrolled edges among them.
    const fn resolve_steps<'a>(
        &mut self,
        cursor: ShapeCursor,
        path: &'a str,
        steps: u8,
        unroll_count: u32,
    ) -> PathResult<'a> {
        let (summary, unwrapped, syntax) =
            (compute_summary(cursor), cursor.unwrap_shape(), self.syntax);
        if summary.has_flag(node_flags::FROM_JSON_SCHEMA) || steps == MAX_STEPS {
            return PathResult::Unknown;
        }
        if path.is_empty() {
            self.end_types = self.end_types.or(summary.types);
            return PathResult::Resolved;
        }
        let Some((name, rest)) = split_step(path, syntax) else { return PathResult::Malformed };
        // kube's generated root serializes these keys, but its shape omits them.
        if matches!(
            (unwrapped.find_resource(), syntax),
            (Some(Resource { generated: true, .. }), PathSyntax::JsonPath)
        ) && is_resource_field(name)
        {
            return PathResult::Unknown;
        }
        self.parent_types = self.parent_types.or(summary.types);
        self.passes_any_json |= summary.has_flag(node_flags::ANY_JSON);
        let values = find_typed_map_values(&unwrapped, DeserializeMode::Value, 0);
        if values.is_none() && may_catch_all_contain(&unwrapped, DeserializeMode::Value, name, 0) {
            self.record_any_json(rest);
        }
        let (mut result, mut is_declared) = (PathResult::UnknownField(name, cursor), false);
        let mut members = MemberIter::new(&unwrapped);
        self.hides_defaults |= has_marker!(unwrapped, Marker::NoNestedDefaults);
        while let Some(mut key) = members.next_key(name) {
            if self.hides_defaults {
                key.flags &= !FieldFlags::STATED_DEFAULT;
            }
            let unrolled = key.cursor.unwrap_shape().unrolled;
            self.may_end_in_null |=
                rest.is_empty() && key.writes_null(&compute_summary(key.cursor));
            if let (PathSyntax::Dots, None) = (syntax, self.missing_key)
                && let Some(cause) = find_missing_key_cause(&unwrapped, &key, rest.is_empty())
            {
                self.missing_key = Some((key.name, cause));
            }
            let step_result = match unrolled {
                Some((times, _)) if unroll_count >= times && !rest.is_empty() => {
                    self.record_any_json(rest);
                    if matches!(syntax, PathSyntax::JsonPath) {
                        PathResult::Unknown
                    } else {
                        PathResult::UnknownField(rest.split_at(1).1, ANY)
                    }
                }
                _ => self.resolve_steps(
                    key.cursor,
                    rest,
                    steps + 1,
                    unroll_count + unrolled.is_some() as u32,
                ),
            };
            if matches!(result, PathResult::UnknownField(..))
                || matches!(step_result, PathResult::Resolved)
            {
                result = step_result;
            }
            is_declared = true;
        }
        match (&result, values) {
            (PathResult::UnknownField(..), Some(values)) => {
                self.may_end_in_null |=
                    rest.is_empty() && compute_summary(values).has_flag(node_flags::NULLABLE);
                self.resolve_steps(values, rest, steps + 1, unroll_count)
            }
            (PathResult::UnknownField(..), None)
                if !is_declared
                    && preserves_unknown_keys(cursor)
                    && matches!(syntax, PathSyntax::JsonPath) =>
            {
                PathResult::Unknown
            }
            _ => result,
        }
    }

    /// Records that an alternative accepts any JSON for the current key. `rest` is the remainder of
    /// the path.
    const fn record_any_json(&mut self, rest: &str) {
        if rest.is_empty() { self.end_types = JsonTypes::ALL } else { self.passes_any_json = true }
    }
}

/// Whether the API server preserves undeclared keys in the value at `cursor`, so that a path may
/// name one.
const fn preserves_unknown_keys(cursor: ShapeCursor) -> bool {
    let summary = compute_summary(cursor);
    summary.has_flag(node_flags::CATCH_ALL)
        || summary.has_flag(node_flags::PRESERVES_UNKNOWN_FIELDS) && !summary.is_untyped()
}

/// Splits `path` into the name of its first step and the remainder.
pub(crate) const fn split_step(path: &str, syntax: PathSyntax) -> Option<(&str, &str)> {
    match (path.as_bytes(), syntax) {
        (_, PathSyntax::FieldPath) => match split_first_step(path) {
            Some((Key::Dotted(name) | Key::Quoted(name), rest)) => Some((name, rest)),
            None => None,
        },
        ([b'.', ..], _) => {
            let delimiters: &[u8] =
                if matches!(syntax, PathSyntax::JsonPath) { b".[]\\*?@(){} ," } else { b".[]" };
            let (name, rest) = const_str::split_at_delimiter(path.split_at(1).1, delimiters);
            if name.is_empty() || !matches!(rest.as_bytes(), [] | [b'.' | b'[', ..]) {
                None
            } else {
                Some((name, rest))
            }
        }
        _ => None,
    }
}
