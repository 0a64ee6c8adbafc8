//! The JSON that a type accepts, with a separate alternative for each enum variant.

use super::constraint::Constraint;
use super::docs::Docs;
use super::object::{Object, Property};
use super::sort_and_dedup;
use crate::schema::{ListType, MapType, ValidationRule};
use crate::shape::{JsonTypes, Literal, Resource, ServerDefault, StringEquivalence, StringType};
use serde_json::Value;
use std::borrow::Cow;

pub(crate) type CowStr = Cow<'static, str>;

#[derive(Default)]
pub(crate) struct JsonShape {
    pub form: JsonForm,
    pub null: NullHandling,
    /// Whether serde accepts a missing field for this value.
    pub optional: bool,
    /// The validation keywords of the value. Empty for a `Choice`, whose constraints are on its
    /// alternatives.
    pub constraints: Vec<Constraint>,
    pub extensions: Extensions,
    pub inferred: InferredFacts,
    pub docs: Docs,
    pub preserves_unknown: bool,
    /// Whether `unroll` truncated this value.
    pub is_truncated: bool,
    pub resource: Option<&'static Resource>,
}

#[derive(Default)]
pub(crate) enum JsonForm {
    /// No value, or only null.
    #[default]
    Never,
    Any,
    /// A boolean, an integer, a number or a string.
    Scalar(JsonTypes),
    List(Box<JsonShape>),
    Object(Object),
    Choice(Choice),
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Eq, Ord)]
pub(crate) enum NullHandling {
    #[default]
    Rejected,
    /// Null is never serialized and deserializes like a missing field, so the API server may prune
    /// it.
    Tolerated,
    /// Like `Tolerated`, but the `nullable` attribute requires the API server to accept null.
    Requested,
    /// Null is never serialized, but deserializes to `None`, whereas a missing field gets its
    /// default.
    Unwritten,
    Kept,
}

pub(crate) struct Choice {
    pub kind: ChoiceKind,
    pub alternatives: Vec<JsonShape>,
    /// For a tagged enum, its tag with the names of all variants.
    pub tag: Option<Box<Property>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ChoiceKind {
    /// Objects that differ in the value of this key.
    Tagged(&'static str),
    /// No value matches two alternatives.
    Exclusive,
    /// serde selects the first matching alternative.
    Untagged,
    /// A value may match several alternatives.
    #[cfg(feature = "schemars")]
    Overlapping,
    /// A flattened `Option`: the group, or none of its keys. If `is_hidden`, serde removes those
    /// keys before it deserializes a flattened map.
    Optional { is_hidden: bool },
}

/// The explicit `x-kubernetes-*` keywords, which are allowed on a node but not in a branch.
#[derive(Default, PartialEq)]
pub(crate) struct Extensions {
    pub rules: Vec<ValidationRule>,
    /// The index in `rules` at which the `immutable` rule is inserted, if the value is immutable.
    pub immutable: Option<usize>,
    pub immutable_message: Option<&'static str>,
    pub list: Option<ListMerge>,
    pub map_type: Option<MapType>,
    pub embedded: bool,
}

#[derive(PartialEq)]
pub(crate) struct ListMerge {
    pub list_type: ListType,
    pub keys: Vec<CowStr>,
}

/// Properties that are inferred from the Rust type, and emitted where the schema allows.
#[derive(Default)]
pub(crate) struct InferredFacts {
    pub list: Option<ListMerge>,
    /// The list keys that a `Vec` of this type gets without any marker.
    pub item_keys: &'static [&'static str],
    pub is_atomic: bool,
    pub number_format: Option<&'static str>,
    /// The upstream default, and whether it goes into the schema even if the field is not a list
    /// key.
    pub default: Option<(&'static Literal, bool)>,
    pub is_instant: bool,
    pub is_quantity: bool,
    pub is_f32: bool,
    /// Whether the type is a k8s-openapi struct.
    pub is_upstream: bool,
    /// Whether the type is a Rust map, rather than a struct.
    pub is_map: bool,
    /// Whether the type is a Rust set.
    pub is_set: bool,
    /// For each variant with aliases or `serde(other)`, the strings that serde reads as that
    /// variant.
    pub synonyms: Vec<Constraint>,
    /// Whether the schema accepts several strings for one variant.
    pub has_aliases: bool,
    /// For an enum that accepts any string, the names of its unit variants.
    pub known_names: Vec<Value>,
    /// The value of `default = ...`, until `add_field` evaluates it.
    pub server_default: Option<&'static ServerDefault>,
    /// Whether the type is an `Option` in the scope of the `nullable` attribute.
    pub accepts_applied_null: bool,
    /// Whether the type is a set whose item order is insignificant.
    pub is_unordered: bool,
    /// Whether serde may reject values that the schema accepts, as with `try_from` and `Url`.
    pub has_own_parser: bool,
    /// Whether user code converts the value, without `lossless`.
    pub is_converted: bool,
    /// The string type, if it has a pattern or a format.
    pub syntax: Option<&'static StringType>,
}

impl JsonShape {
    pub fn get_json_types(&self) -> JsonTypes {
        match &self.form {
            JsonForm::Never => JsonTypes::NONE,
            JsonForm::Any => JsonTypes::ALL,
            JsonForm::Scalar(types) => *types,
            JsonForm::List(_) => JsonTypes::LIST,
            JsonForm::Object(_) => JsonTypes::OBJECT,
            JsonForm::Choice(choice) => choice
                .alternatives
                .iter()
                .fold(JsonTypes::NONE, |types, shape| types.or(shape.get_json_types())),
        }
    }

    pub fn is_never(&self) -> bool {
        matches!(self.form, JsonForm::Never)
    }

    pub fn is_any_json(&self) -> bool {
        matches!(self.form, JsonForm::Any)
    }

    /// Calls `visit` for each alternative that is not itself a choice.
    pub fn for_each_leaf<'s>(&'s self, visit: &mut dyn FnMut(&'s JsonShape)) {
        match &self.form {
            JsonForm::Choice(choice) => {
                choice.alternatives.iter().for_each(|shape| shape.for_each_leaf(visit))
            }
            _ => visit(self),
        }
    }

    /// Visits every object at this position: each alternative, and each alternative flattened into
    /// those.
    pub fn for_each_object<'s>(&'s self, visit: &mut dyn FnMut(&'s Object)) {
        self.for_each_leaf(&mut |leaf| {
            if let JsonForm::Object(object) = &leaf.form {
                object.for_each_part(visit);
            }
        });
    }

    pub fn for_each_object_mut(&mut self, visit: &mut dyn FnMut(&mut Object)) {
        let choices = match &mut self.form {
            JsonForm::Choice(choice) => std::slice::from_mut(choice),
            JsonForm::Object(object) => {
                visit(object);
                &mut object.choices
            }
            _ => return,
        };
        choices
            .iter_mut()
            .flat_map(|choice| &mut choice.alternatives)
            .for_each(|shape| shape.for_each_object_mut(visit));
    }

    /// Returns the sorted keys that any alternative declares.
    pub fn list_keys(&self) -> Vec<&str> {
        let mut keys = Vec::new();
        self.for_each_object(&mut |part| keys.extend(part.iter_names()));
        sort_and_dedup(keys)
    }

    /// Returns the shape of `key` in each alternative that declares it.
    pub fn list_key_values(&self, key: &str) -> Vec<&JsonShape> {
        let mut values = Vec::new();
        self.for_each_object(&mut |part| {
            values.extend(part.get_field(key).map(|field| &*field.shape))
        });
        values
    }

    /// Returns the sorted keys that any of `shapes` declares.
    pub fn list_all_keys<'s>(shapes: &[&'s JsonShape]) -> Vec<&'s str> {
        sort_and_dedup(shapes.iter().flat_map(|shape| shape.list_keys()).collect())
    }

    /// Returns the shape of `key` in each alternative of `shapes` that declares it.
    pub fn list_all_key_values<'s>(shapes: &[&'s JsonShape], key: &str) -> Vec<&'s JsonShape> {
        shapes.iter().flat_map(|shape| shape.list_key_values(key)).collect()
    }

    /// Whether any alternative declares `key` or has `additional_properties`.
    pub fn reads_key(&self, key: &str) -> bool {
        let mut has_match = false;
        self.for_each_object(&mut |part| {
            has_match |= part.additional_properties.is_some() || part.get_field(key).is_some()
        });
        has_match
    }

    pub fn ignores_unknown_keys(&self) -> bool {
        self.has_matching_object(&|object| !object.denies_unknown_fields)
    }

    /// Whether every object alternative requires a key that `other` never has.
    pub fn requires_key_absent_from(&self, other: &JsonShape) -> bool {
        !self.has_matching_object(&|object| {
            !object.fields.iter().any(|field| field.required && !other.reads_key(&field.name))
        })
    }

    /// Whether serde deserializes every value that the schema accepts. A parser or a conversion may
    /// reject more values.
    pub fn is_fully_validated_by_schema(&self) -> bool {
        let mut is_validated = !self.is_truncated && !self.inferred.has_own_parser;
        match &self.form {
            JsonForm::List(items) => is_validated &= items.is_fully_validated_by_schema(),
            JsonForm::Choice(choice) => {
                is_validated &=
                    choice.alternatives.iter().all(JsonShape::is_fully_validated_by_schema)
            }
            _ => self.for_each_object(&mut |part| {
                is_validated &= part
                    .fields
                    .iter()
                    .map(|field| &field.shape)
                    .chain(&part.additional_properties)
                    .all(|shape| shape.is_fully_validated_by_schema())
            }),
        }
        is_validated
    }

    /// Whether deserializing and serializing again never adds, removes or normalizes a value.
    pub fn is_written_back_verbatim(&self) -> bool {
        let InferredFacts { is_converted, is_quantity, is_f32, is_unordered, is_map, .. } =
            self.inferred;
        let is_normalized =
            self.get_string_equivalence() != StringEquivalence::Single || self.inferred.has_aliases;
        if is_converted || is_quantity || is_f32 || is_unordered || is_normalized {
            return false;
        }
        let is_choice_verbatim =
            |choice: &Choice| choice.alternatives.iter().all(JsonShape::is_written_back_verbatim);
        match &self.form {
            JsonForm::List(items) => items.is_written_back_verbatim(),
            JsonForm::Choice(choice) => is_choice_verbatim(choice),
            JsonForm::Object(object) => {
                let is_field_verbatim = |field: &Property| {
                    let is_never_added = is_map
                        || field.is_omitted
                        || object.is_required(field)
                        || field.shape.is_never();
                    is_never_added
                        && field.is_read
                        && !field.drops_value
                        && field.shape.docs.alias_of.is_empty()
                        && field.shape.is_written_back_verbatim()
                };
                object.fields.iter().all(is_field_verbatim)
                    && object.choices.iter().all(is_choice_verbatim)
                    && object
                        .additional_properties
                        .iter()
                        .all(|values| values.is_written_back_verbatim())
            }
            JsonForm::Never | JsonForm::Any | JsonForm::Scalar(_) => true,
        }
    }

    /// Whether this is an untagged enum with a variant that serde may write as `{}`, or an
    /// adjacently tagged enum with such a `content`.
    pub fn has_empty_variant(&self) -> bool {
        let JsonForm::Choice(choice) = &self.form else { return false };
        let is_empty_struct =
            |shape: &JsonShape| !shape.inferred.is_map && shape.may_write_empty_object();
        choice.alternatives.iter().any(|variant| {
            choice.kind == ChoiceKind::Untagged && is_empty_struct(variant)
                || variant.has_matching_object(&|object| {
                    object
                        .fields
                        .iter()
                        .any(|field| field.is_content && is_empty_struct(&field.shape))
                })
        })
    }

    pub fn reads_empty_object(&self) -> bool {
        self.may_have_only_fields(&|field| !field.required)
    }

    pub fn may_write_empty_object(&self) -> bool {
        self.may_have_only_fields(&|field| field.is_omitted)
    }

    /// Whether serde may serialize a non-empty object that contains only sets.
    pub fn may_write_only_sets(&self) -> bool {
        self.may_have_only_fields(&|field| {
            field.is_omitted || field.shape.inferred.is_set && !field.required
        }) && !self.may_write_empty_object()
    }

    /// Whether some alternative is an object whose fields all satisfy `predicate`.
    fn may_have_only_fields(&self, predicate: &dyn Fn(&Property) -> bool) -> bool {
        self.has_matching_object(&|object| {
            let has_matching_alternative = |choice: &Choice| {
                choice.alternatives.iter().any(|shape| shape.may_have_only_fields(predicate))
            };
            object.fields.iter().all(predicate)
                && object.groups.iter().all(|group| !group.required)
                && object.choices.iter().all(has_matching_alternative)
        })
    }

    pub fn has_matching_object(&self, predicate: &dyn Fn(&Object) -> bool) -> bool {
        let mut has_match = false;
        self.for_each_leaf(&mut |leaf| {
            has_match |= matches!(&leaf.form, JsonForm::Object(object) if predicate(object))
        });
        has_match
    }

    /// Returns the tag property, if this is a variant of a tagged enum.
    pub fn get_tag(&self) -> Option<&Property> {
        if let JsonForm::Object(object) = &self.form {
            object.fields.first().filter(|field| field.is_tag)
        } else {
            None
        }
    }

    pub fn get_string_equivalence(&self) -> StringEquivalence {
        self.inferred.syntax.map_or(StringEquivalence::Single, |text| text.equivalence)
    }

    /// Whether `self` and `other` accept the same non-null values and have the same extensions.
    pub fn is_equal_ignoring_null(&self, other: &JsonShape) -> bool {
        let are_forms_equal = || match (&self.form, &other.form) {
            (JsonForm::Never, JsonForm::Never) | (JsonForm::Any, JsonForm::Any) => true,
            (JsonForm::Scalar(left), JsonForm::Scalar(right)) => left == right,
            (JsonForm::List(left), JsonForm::List(right)) => left.is_equivalent(right),
            (JsonForm::Object(left), JsonForm::Object(right)) => left.is_equivalent(right),
            (JsonForm::Choice(left), JsonForm::Choice(right)) => left.is_equivalent(right),
            _ => false,
        };
        have_same_members(&self.constraints, &other.constraints)
            && self.extensions.is_equivalent(&other.extensions)
            && (self.preserves_unknown, self.is_truncated)
                == (other.preserves_unknown, other.is_truncated)
            && are_forms_equal()
    }

    pub fn is_equivalent(&self, other: &JsonShape) -> bool {
        (self.null == NullHandling::Rejected) == (other.null == NullHandling::Rejected)
            && self.is_equal_ignoring_null(other)
    }
}

impl Choice {
    pub fn is_equivalent(&self, other: &Choice) -> bool {
        self.kind == other.kind
            && are_pairwise_equal(&self.alternatives, &other.alternatives, JsonShape::is_equivalent)
    }
}

impl Extensions {
    pub fn is_empty(&self) -> bool {
        *self == Extensions::default()
    }

    pub fn is_equivalent(&self, other: &Extensions) -> bool {
        have_same_members(&self.rules, &other.rules)
            && self.immutable_message == other.immutable_message
            && (self.immutable.is_some(), &self.list, self.map_type, self.embedded)
                == (other.immutable.is_some(), &other.list, other.map_type, other.embedded)
    }
}

impl ListMerge {
    pub fn from_keys(list_type: ListType, keys: &[&'static str]) -> Option<ListMerge> {
        Some(ListMerge { list_type, keys: keys.iter().map(|key| CowStr::Borrowed(key)).collect() })
    }
}

pub(crate) fn are_pairwise_equal<T>(
    left: &[T],
    right: &[T],
    is_equal: impl Fn(&T, &T) -> bool,
) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(left, right)| is_equal(left, right))
}

fn have_same_members<T: PartialEq>(left: &[T], right: &[T]) -> bool {
    left.len() == right.len() && left.iter().all(|member| right.contains(member))
}
