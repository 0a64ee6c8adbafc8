//! The errors for an unknown field and an unknown enum value, each with the nearest valid name.

use super::values::{CandidateShape, RuleValue, ValueArena};
use crate::analysis::json_members::{JsonMember, MemberIter, count_alternatives, get_member};
use crate::analysis::satisfiability::get_enum_value;
use crate::analysis::traversal::compute_summary;
use crate::const_str::{compute_name_distance, is_in_list};
use crate::shape::cursor::UnwrappedShape;
use crate::shape::summary::MAX_MERGE_DEPTH;
use crate::shape::*;
use crate::verify::error::message::CompileError;
use structural_schema_types::cel::{RESERVED, is_selectable, split_escaped_part};

/// The maximum number of names that an error message lists.
const MAX_LISTED: usize = 12;

/// Collects the valid names, and finds the one nearest to `unknown_name`.
struct NameSuggestions<'a> {
    unknown_name: &'a str,
    nearest: Option<(&'static str, usize)>,
    listed: [&'static str; MAX_LISTED],
    /// The number of valid names, which may exceed `MAX_LISTED`.
    count: usize,
}

impl<'a> NameSuggestions<'a> {
    const fn new(unknown_name: &'a str) -> NameSuggestions<'a> {
        NameSuggestions { unknown_name, nearest: None, listed: [""; _], count: 0 }
    }

    const fn add_name(&mut self, name: &'static str) {
        if self.count > 0 && is_in_list(name, &self.listed) {
            return;
        }
        if self.count < MAX_LISTED {
            self.listed[self.count] = name;
        }
        self.count += 1;
        let distance = compute_name_distance(self.unknown_name, name);
        if !matches!(self.nearest, Some((_, min_distance)) if min_distance <= distance) {
            self.nearest = Some((name, distance));
        }
    }

    const fn has_near_match(&self) -> bool {
        matches!(self.nearest, Some((_, distance))
            if distance <= self.unknown_name.len().div_ceil(3))
    }

    /// Appends the nearest name to `error`, and also the list of valid names unless the nearest is
    /// a likely match.
    const fn append_advice(&self, mut error: CompileError, are_fields: bool) -> CompileError {
        let Some((nearest, _)) = self.nearest else { return error };
        error = append_name(error.append_text(&[". Did you mean "]), nearest, are_fields);
        error = error.append_text(&["?"]);
        if self.has_near_match() || self.count == 1 {
            return error;
        }
        error =
            error.append_text(&[if are_fields { " The fields are" } else { " The values are" }]);
        let mut index = 0;
        while index < self.count && index < MAX_LISTED {
            error = error.append_text(&[if index == 0 { " " } else { ", " }]);
            (error, index) = (append_name(error, self.listed[index], are_fields), index + 1);
        }
        error.append_text(&[if self.count > MAX_LISTED { " and more." } else { "." }])
    }
}

/// Appends `name` to `error` in CEL syntax: as an escaped identifier if `is_field`, and otherwise
/// as a string literal.
const fn append_name(mut error: CompileError, mut name: &str, is_field: bool) -> CompileError {
    if !is_field {
        return error.append_text(&["`'", name, "'`"]);
    }
    if is_in_list(name, &RESERVED) {
        return error.append_text(&["`__", name, "__`"]);
    }
    error = error.append_text(&["`"]);
    while let Some((part, rest)) = split_escaped_part(name) {
        (error, name) = (error.append_text(&[part]), rest);
    }
    error.append_text(&["`"])
}

pub(super) const fn create_unknown_field_error(
    arena: &ValueArena,
    mut parent: RuleValue,
    spelling: &str,
) -> CompileError {
    let (mut names, mut types) = (NameSuggestions::new(spelling), JsonTypes::NONE);
    let (mut type_name, mut serialized_name) = ("", None);
    while let Some(candidate) = arena.pop_candidate(&mut parent) {
        let CandidateShape::Shape(cursor) = candidate else {
            types = JsonTypes::STRING;
            continue;
        };
        let object = cursor.unwrap_shape();
        (type_name, types) = (object.get_type_name(), types.or(compute_summary(cursor).types));
        let mut members = MemberIter::new(&object);
        while let Some(member) = members.next_member() {
            if let JsonMember::Key(key) = member
                && key.flags & FieldFlags::ALIAS == 0
            {
                names.add_name(key.name);
            }
        }
        if serialized_name.is_none() {
            serialized_name = find_renamed_field(&object, spelling, DeserializeMode::Value, 0);
        }
    }
    let error = match type_name.is_empty() {
        true => {
            message!("selects `{spelling}`, but the value before it has no such field", spelling)
        }
        false => message!(
            "selects `{spelling}`, but `{type_name}` has no such field",
            spelling,
            type_name
        ),
    };
    match (serialized_name, names.nearest) {
        (Some(name), _) | (_, Some((name, 0))) if !is_selectable(name) => {
            let advice = message!(
                ". The serialized name `{name}` cannot be written in a CEL rule, so rename the \
                 field to letters, digits and `_ . - /`, not starting with a digit",
                name
            );
            error.append_error(advice)
        }
        (Some(name), _) | (_, Some((name, 0))) => {
            let error = error.append_text(&[". A rule uses the serialized name: write "]);
            append_name(error, name, true)
        }
        (_, Some(_)) if parent.may_be_resource && !names.has_near_match() => {
            names.append_advice(error, true).append_text(&[
                " A rule that reads the fields beside a flattened type belongs on the outer type",
            ])
        }
        (_, Some(_)) => names.append_advice(error, true),
        _ => error.append_error(message!(
            ". It is {found} without declared fields. End the selection there, or give the value a \
             struct type",
            found = types.describe()
        )),
    }
}

/// Returns the serialized name of the field of `object` that is named `rust_name` in Rust and has
/// an explicit `rename`.
const fn find_renamed_field(
    object: &UnwrappedShape,
    rust_name: &str,
    mode: DeserializeMode,
    level: u8,
) -> Option<&'static str> {
    if let Shape::Struct(struct_shape) = object.body
        && let Some(name) = struct_shape.find_serialized_name(rust_name)
    {
        return Some(name);
    }
    for_each_member!(for member in (object, mode) {
        if let JsonMember::Merged(cursor, mode) = member
            && level < MAX_MERGE_DEPTH
            && let Some(name) =
                find_renamed_field(&cursor.unwrap_shape(), rust_name, mode, level + 1)
        {
            return Some(name);
        }
    });
    None
}

pub(super) const fn create_unknown_value_error(
    arena: &ValueArena,
    mut value: RuleValue,
    text: &str,
) -> CompileError {
    let mut names = NameSuggestions::new(text);
    while let Some(candidate) = arena.pop_candidate(&mut value) {
        let owner = match candidate {
            CandidateShape::Tag(owner) => owner,
            CandidateShape::Shape(cursor) => {
                let shape = cursor.unwrap_shape();
                match (add_listed_values(&shape, &mut names), shape.body) {
                    (false, Shape::Enum(owner)) => owner,
                    _ => continue,
                }
            }
        };
        for_each!(for variant in owner.variants {
            names.add_name(variant.name);
        });
    }
    let error = message!("compares an enum with `'{text}'`, which is none of its values", text);
    names.append_advice(error, false)
}

/// Adds the strings in the outermost `enum_values` of `shape`. Returns false if it has none.
const fn add_listed_values(shape: &UnwrappedShape, names: &mut NameSuggestions) -> bool {
    let (mut markers, mut index) = (shape.iter_markers(), 0);
    while index == 0
        && let Some(marker) = markers.next()
    {
        while let Some(Literal::Text(value)) = get_enum_value(marker, index) {
            names.add_name(value);
            index += 1;
        }
    }
    index > 0
}
