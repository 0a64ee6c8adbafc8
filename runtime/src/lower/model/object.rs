//! The object form of a [`JsonShape`]: a struct with its flattened fields, a map, or a tagged
//! variant.

use super::json_shape::{Choice, ChoiceKind, CowStr, JsonForm, JsonShape, are_pairwise_equal};
use serde_json::Value;

#[derive(Default)]
pub(crate) struct Object {
    pub fields: Vec<Property>,
    pub groups: Vec<KeyGroup>,
    /// Flattened enums and `Option`s. Their alternatives are objects, or choices of objects.
    pub choices: Vec<Choice>,
    /// The shape of the values of undeclared keys.
    pub additional_properties: Option<Box<JsonShape>>,
    /// The keys that must be absent.
    pub absent_keys: Vec<CowStr>,
    /// Whether serde rejects other keys.
    pub denies_unknown_fields: bool,
    /// Whether serde removes this object's keys from its buffer when the object is flattened.
    pub consumes_keys: bool,
    /// Whether a default that contains this object may not round-trip: see `StructFlags::LOSSY`.
    pub is_lossy: bool,
}

pub(crate) struct Property {
    pub name: CowStr,
    pub shape: Box<JsonShape>,
    pub required: bool,
    /// Whether `partial` has made this field optional. The field stays required if it is a list
    /// key.
    pub is_required_as_key: bool,
    pub default: FieldDefault,
    /// Whether serde deserializes this field. False under `skip_deserializing`.
    pub is_read: bool,
    /// Whether serde may omit this field when serializing.
    pub is_omitted: bool,
    /// Whether serde may omit a value that differs from the default.
    pub drops_value: bool,
    /// Whether this is the `content` of an adjacently tagged variant.
    pub is_content: bool,
    /// Whether this is the tag of a tagged enum's variant.
    pub is_tag: bool,
}

/// The value that a field gets when its key is missing.
#[derive(Default, PartialEq)]
pub(crate) enum FieldDefault {
    /// The field has no default, or defaults to `None`.
    #[default]
    None,
    /// The value cannot be determined, or must not be emitted.
    Unknown,
    InSchema(Value),
    /// A value from `default = ...` or `default_status`, which must go into the schema.
    Explicit(Value),
    /// A default that only serde applies. It goes into the schema only if the field is a list key,
    /// which needs a default.
    SerdeOnly(Value),
}

/// Mutually exclusive keys: a field and its aliases, or the variants of an externally tagged enum.
#[derive(PartialEq)]
pub(crate) struct KeyGroup {
    pub names: Vec<CowStr>,
    pub required: bool,
}

impl Property {
    pub fn new(name: impl Into<CowStr>, shape: Box<JsonShape>, required: bool) -> Property {
        Property {
            name: name.into(),
            shape,
            required,
            is_required_as_key: false,
            default: FieldDefault::None,
            is_read: true,
            is_omitted: false,
            drops_value: false,
            is_content: false,
            is_tag: false,
        }
    }
}

impl FieldDefault {
    pub fn is_explicit(&self) -> bool {
        matches!(self, FieldDefault::Explicit(_))
    }

    pub fn omit_from_schema(&mut self) {
        if let FieldDefault::InSchema(value) = self {
            *self = FieldDefault::SerdeOnly(value.take());
        }
    }
}

impl Object {
    pub fn get_field(&self, name: &str) -> Option<&Property> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// Puts the last `count` fields into a `KeyGroup`. If `required`, one of them must be present.
    pub fn group_last_fields(&mut self, count: usize, required: bool) {
        let start = self.fields.len() - count;
        match &mut self.fields[start..] {
            [] => {}
            [only] => only.required = required,
            members => self.groups.push(KeyGroup {
                names: members.iter().map(|field| field.name.clone()).collect(),
                required,
            }),
        }
    }

    /// Visits this object and every alternative flattened into it.
    pub fn for_each_part<'s>(&'s self, visit: &mut dyn FnMut(&'s Object)) {
        visit(self);
        self.choices
            .iter()
            .flat_map(|choice| &choice.alternatives)
            .for_each(|shape| shape.for_each_object(visit));
    }

    pub fn iter_names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| &*field.name)
    }

    /// Iterates over slices that contain one field, followed by its aliases.
    pub fn iter_fields_with_aliases(&self) -> impl Iterator<Item = &[Property]> {
        self.fields.chunk_by(|_, next| !next.shape.docs.alias_of.is_empty())
    }

    /// Whether deserialization fails if `field` and all other keys of its group are missing.
    pub fn is_required(&self, field: &Property) -> bool {
        field.required
            || self.groups.iter().any(|group| group.required && group.names.contains(&field.name))
    }

    /// Whether this object or a flattened alternative declares `name`.
    pub fn declares_key(&self, name: &str) -> bool {
        let mut is_declared = false;
        self.for_each_part(&mut |part| is_declared |= part.get_field(name).is_some());
        is_declared
    }

    /// Whether every variant has a field `name` that satisfies `predicate`.
    pub fn always_has_field(&self, name: &str, predicate: &dyn Fn(&Property) -> bool) -> bool {
        self.get_field(name).is_some_and(predicate)
            || self.choices.iter().any(|choice| {
                choice.has_only_matching_objects(&|object| object.always_has_field(name, predicate))
            })
    }

    /// Whether a flattened map may contain the key `name` in some variant, regardless of its type
    /// in other variants.
    pub fn may_catch_all_contain(&self, name: &str) -> bool {
        let is_hidden = |choice: &Choice| {
            choice.kind == ChoiceKind::Optional { is_hidden: true }
                && !choice.has_only_matching_objects(&|object| !object.declares_key(name))
        };
        let any_alternative_may_hold = |choice: &Choice| {
            !choice.has_only_matching_objects(&|object| !object.may_catch_all_contain(name))
        };
        !self.always_has_field(name, &|_| true)
            && !self.choices.iter().any(is_hidden)
            && (self.additional_properties.is_some()
                || self.choices.iter().any(any_alternative_may_hold))
    }

    pub fn is_equivalent(&self, other: &Object) -> bool {
        let are_map_values_equal = are_pairwise_equal(
            self.additional_properties.as_slice(),
            other.additional_properties.as_slice(),
            |left, right| left.is_equivalent(right),
        );
        let are_fields_equal = |left: &Property, right: &Property| {
            left.name == right.name
                && left.required == right.required
                && left.shape.is_equivalent(&right.shape)
        };
        (self.denies_unknown_fields, &self.groups, &self.absent_keys)
            == (other.denies_unknown_fields, &other.groups, &other.absent_keys)
            && are_map_values_equal
            && are_pairwise_equal(&self.fields, &other.fields, are_fields_equal)
            && are_pairwise_equal(&self.choices, &other.choices, Choice::is_equivalent)
    }
}

impl Choice {
    pub fn has_only_matching_objects(&self, predicate: &dyn Fn(&Object) -> bool) -> bool {
        self.alternatives.iter().all(|shape| match &shape.form {
            JsonForm::Object(object) => predicate(object),
            JsonForm::Choice(choice) => choice.has_only_matching_objects(predicate),
            _ => true,
        })
    }
}

/// Whether `value` is null, false, zero or empty, which `skip_serializing_if` commonly omits.
pub(crate) fn is_empty_value(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(value) => !value,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
    }
}
