//! The shapes that a CEL expression may have. Variants can declare one key with different types, so
//! an expression has a set of candidates.

use crate::analysis::json_members::{JsonMember, MemberIter};
use crate::analysis::satisfiability::{ExpectedValue, is_satisfiable};
use crate::analysis::traversal::compute_summary;
use crate::const_str::{are_equal, is_metadata};
use crate::shape::cursor::{ShapeCursor, UnwrappedShape};
use crate::shape::map_keys::{MapKeys, classify_map_keys};
use crate::shape::summary::node_flags;
use crate::shape::*;
use structural_schema_types::cel::matches_field_name;
use structural_schema_types::server::is_resource_field;

const MAX_CANDIDATES: usize = 256;

const STRING: Ref = Ref::new(&Shape::String(&StringType::unconstrained("String")));
/// The fields of a resource's `metadata` that CEL can access.
const RESOURCE_METADATA: Ref = Ref::new(&Shape::Struct(Struct {
    fields: &[
        Field { name: "name", shape: STRING, flags: 0 },
        Field { name: "generateName", shape: STRING, flags: 0 },
    ],
    docs: "",
    defaults: None,
    flags: 0,
}));

#[derive(Clone, Copy)]
pub(super) enum CandidateShape {
    Shape(ShapeCursor),
    /// The tag of this enum.
    Tag(&'static Enum),
}

/// A range of candidates in a [`ValueArena`]. It is empty if the expression's type cannot be
/// resolved.
#[derive(Clone, Copy)]
pub(super) struct RuleValue {
    start: usize,
    end: usize,
    /// Whether the value may be the root of a resource although its shape has no `Resource` marker.
    pub may_be_resource: bool,
    /// Whether `orValue` may have replaced the value with one that its enum lacks.
    has_fallback: bool,
}

impl RuleValue {
    pub const UNKNOWN: RuleValue =
        RuleValue { start: 0, end: 0, may_be_resource: false, has_fallback: false };

    pub const fn is_known(self) -> bool {
        self.start < self.end
    }

    pub const fn with_fallback(self) -> RuleValue {
        RuleValue { has_fallback: true, ..self }
    }
}

pub(super) struct ValueArena {
    candidates: [Option<CandidateShape>; MAX_CANDIDATES],
    /// The number of candidates. It exceeds `MAX_CANDIDATES` after an overflow.
    pub length: usize,
}

impl ValueArena {
    pub const fn new() -> ValueArena {
        ValueArena { candidates: [None; _], length: 0 }
    }

    pub const fn add_shape(&mut self, cursor: ShapeCursor) -> RuleValue {
        self.push(CandidateShape::Shape(cursor));
        self.create_value(self.length - 1)
    }

    /// Removes and returns the first candidate of `value`.
    pub const fn pop_candidate(&self, value: &mut RuleValue) -> Option<CandidateShape> {
        if !value.is_known() {
            return None;
        }
        value.start += 1;
        self.candidates[value.start - 1]
    }

    const fn push(&mut self, candidate: CandidateShape) {
        if self.length < MAX_CANDIDATES {
            self.candidates[self.length] = Some(candidate);
        }
        self.length += 1;
    }

    /// Returns the value whose candidates were pushed since `self.length` was `start`, or an
    /// unknown value after an overflow.
    const fn create_value(&self, start: usize) -> RuleValue {
        match self.length {
            end @ ..=MAX_CANDIDATES => RuleValue { start, end, ..RuleValue::UNKNOWN },
            _ => RuleValue::UNKNOWN,
        }
    }

    /// Resolves the field of `parent` whose CEL identifier is `spelling`. Returns `None` if
    /// `parent` definitely has no such field.
    pub const fn select_field(&mut self, parent: RuleValue, spelling: &str) -> Option<RuleValue> {
        let (start, mut remaining) = (self.length, parent);
        while let Some(candidate) = self.pop_candidate(&mut remaining) {
            if let CandidateShape::Shape(cursor) = candidate
                && !self.push_fields(&cursor.unwrap_shape(), spelling, parent.may_be_resource)
            {
                return Some(RuleValue::UNKNOWN);
            }
        }
        if self.length > start {
            Some(self.create_value(start))
        } else if self.is_dynamic(parent) {
            Some(RuleValue::UNKNOWN)
        } else {
            None
        }
    }

    /// Pushes each declaration of a field in `object`. Returns false if its fields are unknown.
    const fn push_fields(
        &mut self,
        object: &UnwrappedShape,
        spelling: &str,
        may_be_resource: bool,
    ) -> bool {
        let (start, mut members) = (self.length, MemberIter::new(object));
        if is_metadata(spelling)
            && matches!(object.find_resource(), Some(resource) if resource.generated)
        {
            self.push(CandidateShape::Shape(ShapeCursor::new(RESOURCE_METADATA)));
            return true;
        }
        while let Some(member) = members.next_member() {
            match (member, members.get_parent()) {
                (JsonMember::Key(key), parent) if matches_field_name(spelling, key.name) => {
                    self.push(match parent {
                        Shape::Enum(owner) if owner.has_tag(key.name) => CandidateShape::Tag(owner),
                        _ => CandidateShape::Shape(key.cursor),
                    });
                    if object.is_struct_without_flatten() {
                        break;
                    }
                }
                (JsonMember::AdditionalProperties(values), _)
                    if !values.unwrap_shape().is_any_json() =>
                {
                    self.push(CandidateShape::Shape(values))
                }
                (_, Shape::FromJsonSchema(_)) => return false,
                _ => {}
            }
        }
        // The API server adds these keys to a resource, and replaces its `metadata`.
        !((self.length == start || is_metadata(spelling))
            && is_resource_field(spelling)
            && (may_be_resource
                || has_marker!(object, Marker::Resource(_) | Marker::EmbeddedResource)))
    }

    /// Whether CEL may type `value` as `dyn`, and so accept any field selection.
    const fn is_dynamic(&self, mut value: RuleValue) -> bool {
        let mut types = JsonTypes::NONE;
        while let Some(candidate) = self.pop_candidate(&mut value) {
            types = types.or(match candidate {
                CandidateShape::Shape(cursor) if let Shape::Any = cursor.unwrap_shape().body => {
                    JsonTypes::ALL
                }
                CandidateShape::Shape(cursor) => compute_summary(cursor).types,
                CandidateShape::Tag(_) => JsonTypes::STRING,
            });
        }
        types.is(JsonTypes::NONE) || types.is(JsonTypes::INT_OR_STRING) || types.is_untyped()
    }

    /// Returns the items of the list `parent`, or if `accepts_map`, also the values of the map
    /// `parent`.
    pub const fn select_elements(&mut self, mut parent: RuleValue, accepts_map: bool) -> RuleValue {
        let start = self.length;
        while let Some(candidate) = self.pop_candidate(&mut parent) {
            let CandidateShape::Shape(cursor) = candidate else { return RuleValue::UNKNOWN };
            let container = cursor.unwrap_shape();
            let element = match *container.body {
                Shape::Null => continue,
                Shape::List(items, _) => items,
                Shape::Map { key, value }
                    if accepts_map && !matches!(classify_map_keys(key), MapKeys::Listed(_)) =>
                {
                    value
                }
                _ => return RuleValue::UNKNOWN,
            };
            self.push(CandidateShape::Shape(container.get_element_cursor(element)));
        }
        self.create_value(start)
    }

    /// Whether `value` is an enum that lacks the string `text`.
    pub const fn excludes_string(&self, mut value: RuleValue, text: &'static str) -> bool {
        let mut is_enum = false;
        while let Some(candidate) = self.pop_candidate(&mut value) {
            let is_possible = match candidate {
                CandidateShape::Tag(owner) => has_variant_name(owner, text),
                CandidateShape::Shape(cursor) => match cursor.unwrap_shape() {
                    UnwrappedShape { body: Shape::Null, .. } => continue,
                    shape => {
                        !is_string_enum(&shape)
                            || is_satisfiable(&shape, ExpectedValue::Only(Literal::Text(text)))
                    }
                },
            };
            if is_possible {
                return false;
            }
            is_enum = true;
        }
        is_enum && !value.has_fallback
    }
}

const fn is_string_enum(shape: &UnwrappedShape) -> bool {
    let summary = compute_summary(shape.cursor);
    summary.types.is(JsonTypes::STRING)
        && !summary.has_flag(node_flags::FROM_JSON_SCHEMA)
        && (matches!(shape.body, Shape::Enum(owner) if !owner.has_untagged())
            || has_marker!(shape, Marker::EnumValues(_) | Marker::EnumStrings(_)))
}

const fn has_variant_name(owner: &Enum, name: &str) -> bool {
    for_each!(for variant in owner.variants {
        if variant.flags & VariantFlags::OPEN != 0 || are_equal(variant.name, name) {
            return true;
        }
    });
    false
}
