//! JSON types, and sets of them.

use std::ops::{BitAnd, BitOr, Not};

/// The value of `type`. Null is not among them: see `Schema::nullable`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "schema",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
pub enum Type {
    /// A struct or a map.
    Object,
    /// A list.
    Array,
    /// A string.
    String,
    /// An integer in the `i64` range.
    Integer,
    /// Any number.
    Number,
    /// `true` or `false`.
    Boolean,
}

/// A set of JSON types, excluding null.
#[doc(hidden)]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct JsonTypes(u8);

#[allow(missing_docs, reason = "the type is hidden from the docs")]
impl JsonTypes {
    pub const NONE: JsonTypes = JsonTypes(0);
    pub const BOOLEAN: JsonTypes = JsonTypes(1);
    pub const INTEGER: JsonTypes = JsonTypes(1 << 1);
    /// The non-integer numbers.
    pub const FRACTION: JsonTypes = JsonTypes(1 << 2);
    /// Integers and fractions.
    pub const NUMBER: JsonTypes = JsonTypes(1 << 1 | 1 << 2);
    pub const STRING: JsonTypes = JsonTypes(1 << 3);
    pub const LIST: JsonTypes = JsonTypes(1 << 4);
    pub const OBJECT: JsonTypes = JsonTypes(1 << 5);
    pub const INT_OR_STRING: JsonTypes = JsonTypes::INTEGER.or(JsonTypes::STRING);
    pub const SCALAR: JsonTypes = JsonTypes::BOOLEAN.or(JsonTypes::NUMBER).or(JsonTypes::STRING);
    pub const ALL: JsonTypes = JsonTypes::SCALAR.or(JsonTypes::LIST).or(JsonTypes::OBJECT);

    pub const fn from_type(type_: Type) -> JsonTypes {
        match type_ {
            Type::Object => JsonTypes::OBJECT,
            Type::Array => JsonTypes::LIST,
            Type::String => JsonTypes::STRING,
            Type::Integer => JsonTypes::INTEGER,
            Type::Number => JsonTypes::NUMBER,
            Type::Boolean => JsonTypes::BOOLEAN,
        }
    }

    /// Returns the JSON type of `value`, or the empty set for null. A number such as 2.0 is an
    /// integer, because the API server stores it as 2.
    #[cfg(feature = "schema")]
    pub fn from_value(value: &serde_json::Value) -> JsonTypes {
        use serde_json::Value;
        match value {
            Value::Null => JsonTypes::NONE,
            Value::Bool(_) => JsonTypes::BOOLEAN,
            Value::Number(number) if number.as_f64().is_some_and(|float| float.fract() != 0.0) => {
                JsonTypes::FRACTION
            }
            Value::Number(_) => JsonTypes::INTEGER,
            Value::String(_) => JsonTypes::STRING,
            Value::Array(_) => JsonTypes::LIST,
            Value::Object(_) => JsonTypes::OBJECT,
        }
    }

    /// Returns the types that `type` or `x-kubernetes-int-or-string` of `schema` allows.
    #[cfg(feature = "schema")]
    pub fn from_schema(schema: &crate::Schema) -> JsonTypes {
        if schema.int_or_string {
            JsonTypes::INT_OR_STRING
        } else {
            schema.type_.map_or(JsonTypes::ALL, JsonTypes::from_type)
        }
    }

    /// Returns the minimal set of `type` values that covers this set.
    pub fn to_keywords(self) -> impl Iterator<Item = Type> {
        let number =
            if self.intersects(JsonTypes::FRACTION) { Type::Number } else { Type::Integer };
        let candidates = [Type::Boolean, number, Type::String, Type::Array, Type::Object];
        candidates.into_iter().filter(move |type_| self.intersects(JsonTypes::from_type(*type_)))
    }

    /// Returns `self` if `condition` is true, and otherwise the empty set.
    pub fn only_if(self, condition: bool) -> JsonTypes {
        if condition { self } else { JsonTypes::NONE }
    }

    pub const fn or(self, other: JsonTypes) -> JsonTypes {
        JsonTypes(self.0 | other.0)
    }

    pub const fn is(self, other: JsonTypes) -> bool {
        self.0 == other.0
    }

    pub const fn intersects(self, other: JsonTypes) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn is_subset(self, other: JsonTypes) -> bool {
        self.0 & !other.0 == 0
    }

    /// Whether no single `type` covers this set, so that the schema of such a value has no `type`.
    pub const fn is_untyped(self) -> bool {
        !(self.0.count_ones() <= 1
            || self.is(JsonTypes::NUMBER)
            || self.is(JsonTypes::INT_OR_STRING))
    }

    pub const fn describe(self) -> &'static str {
        match self {
            JsonTypes::NONE => "always null",
            JsonTypes::BOOLEAN => "a boolean",
            JsonTypes::INTEGER => "an integer",
            JsonTypes::NUMBER => "a number",
            JsonTypes::STRING => "a string",
            JsonTypes::LIST => "a list",
            JsonTypes::OBJECT => "an object",
            JsonTypes::INT_OR_STRING => "an integer or a string",
            JsonTypes::ALL => "free-form JSON",
            _ => "of several JSON types",
        }
    }
}

impl BitAnd for JsonTypes {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        JsonTypes(self.0 & other.0)
    }
}

impl BitOr for JsonTypes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        JsonTypes(self.0 | other.0)
    }
}

impl Not for JsonTypes {
    type Output = Self;

    fn not(self) -> Self {
        JsonTypes(Self::ALL.0 & !self.0)
    }
}
