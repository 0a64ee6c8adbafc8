//! Markers: the `#[structural(...)]` attributes on a shape, as constant data.

use crate::schema::{ListType, MapType};
use serde_json::Value;

#[derive(Clone, Copy)]
pub enum Marker {
    Bound(Bound, Number),
    MultipleOf(Number),
    Count(Count, i64),
    Pattern(&'static str),
    /// A pattern that is only known at run time, such as that of a static `Regex`.
    ComputedPattern(&'static Computed<String>),
    Format(&'static str),
    EnumValues(&'static [Literal]),
    /// `enum_values`, given as one constant.
    EnumStrings(&'static [&'static str]),
    Items(&'static [Marker]),
    Values(&'static [Marker]),

    ListType(&'static str),
    ListMapKeys(&'static [&'static str]),
    MapType(&'static str),
    PreserveUnknownFields,
    EmbeddedResource,

    Validation(&'static Rule),
    /// `immutable`, with the user's optional rule message.
    Immutable(Option<&'static str>),
    Presence(Presence, &'static [&'static str]),
    /// The maximum UTF-8 length of a string in bytes. Only a CEL rule can enforce it.
    MaxBytes(i64),

    Default(&'static ServerDefault),
    NoNestedDefaults,
    Nullable,

    Title(&'static str),
    Description(&'static str),
    Example(fn() -> Option<Value>),
    ExternalDocs(&'static ExternalDocs),
    MaxDescription(i64),
    UpstreamDocs,
    NoUpstreamMarkers,
    Partial,
    /// The user asserts that their custom serde code round-trips the JSON unchanged.
    Lossless,

    Resource(&'static Resource),
    /// The discriminants of an enum with an integer `repr`, which apply if the enum serializes as
    /// an integer.
    Discriminants(&'static [Discriminant]),
    Hint(Hint),
}

/// Type metadata that the library supplies. Unlike a user's marker, a hint is dropped if the schema
/// cannot express it.
#[derive(Clone, Copy)]
pub enum Hint {
    /// A timestamp, which is never emitted as a schema default.
    Instant,
    /// A Kubernetes quantity, which deserializes from an integer or a string and serializes as a
    /// string.
    Quantity,
    /// Custom code serializes and deserializes the value, so a default may not round-trip.
    Declared,
    /// The field is an `Option` with custom serde functions. The callback returns whether the
    /// deserializer accepts null.
    ReadsNull(fn() -> bool),
    ListType(ListType),
    ListMapKeys(&'static [&'static str]),
    /// The list keys that a `Vec` of this type gets without any marker.
    ItemKeys(&'static [&'static str]),
    MapType(MapType),
    /// A field's default value. With `only_as_key`, it is Go's zero value, and is emitted only if
    /// the field is a list key.
    Default {
        value: &'static Literal,
        only_as_key: bool,
    },
    /// Returns the upstream schema that has the descriptions of a Kubernetes type.
    #[cfg(feature = "_any-k8s-docs")]
    Docs(fn(&mut schemars::SchemaGenerator) -> schemars::Schema),
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Bound {
    pub upper: bool,
    pub exclusive: bool,
}

impl Bound {
    pub const MINIMUM: Bound = Bound { upper: false, exclusive: false };
    pub const MAXIMUM: Bound = Bound { upper: true, exclusive: false };
    pub const EXCLUSIVE_MINIMUM: Bound = Bound { upper: false, exclusive: true };
    pub const EXCLUSIVE_MAXIMUM: Bound = Bound { upper: true, exclusive: true };
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Count {
    pub upper: bool,
    pub unit: CountUnit,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum CountUnit {
    Characters,
    Items,
    Properties,
}

impl Count {
    pub const MIN_LENGTH: Count = Count { upper: false, unit: CountUnit::Characters };
    pub const MAX_LENGTH: Count = Count { upper: true, unit: CountUnit::Characters };
    pub const MIN_ITEMS: Count = Count { upper: false, unit: CountUnit::Items };
    pub const MAX_ITEMS: Count = Count { upper: true, unit: CountUnit::Items };
    pub const MIN_PROPERTIES: Count = Count { upper: false, unit: CountUnit::Properties };
    pub const MAX_PROPERTIES: Count = Count { upper: true, unit: CountUnit::Properties };
}

/// A numeric limit, stored as an `f64` as in the API server.
#[derive(Clone, Copy)]
pub struct Number {
    pub value: f64,
    /// Whether the user's constant converts to `value` without rounding.
    pub exact: bool,
    /// Whether the user's constant is an `f32`, which serde serializes with fewer digits than
    /// `value` has.
    pub is_f32: bool,
}

impl Number {
    /// Creates a `Number` from `value` and `integer_value`, which are casts of one numeric
    /// constant. `bytes` is the size of that constant's type.
    pub const fn new(value: f64, integer_value: i128, bytes: usize) -> Number {
        Number {
            value,
            exact: value as i128 == integer_value,
            is_f32: bytes == 4 && value != integer_value as f64,
        }
    }

    /// Returns the number with the precision that serde serializes.
    pub(crate) fn to_serialized_value(self) -> f64 {
        if self.is_f32 {
            (self.value as f32).to_string().parse().unwrap_or(self.value)
        } else {
            self.value
        }
    }

    pub(crate) const fn is_whole(self) -> bool {
        self.value == self.value.trunc()
    }
}

#[derive(Clone, Copy)]
pub enum Literal {
    Number(Number),
    Text(&'static str),
    Boolean(bool),
}

impl Literal {
    pub(crate) fn to_value(self) -> Value {
        match self {
            Literal::Number(number) if number.is_whole() => (number.value as i64).into(),
            Literal::Number(number) => number.to_serialized_value().into(),
            Literal::Text(text) => text.into(),
            Literal::Boolean(value) => value.into(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    ExactlyOne,
    AtMostOne,
    AtLeastOne,
}

pub struct Rule {
    pub rule: &'static str,
    pub message: Option<&'static str>,
    pub message_expression: Option<&'static str>,
    pub reason: Option<&'static str>,
    pub field_path: Option<&'static str>,
    pub optional_old_self: bool,
    /// Whether `rule` references `oldSelf`.
    pub transition: bool,
}

/// An expression that const code cannot evaluate.
pub struct Computed<T> {
    /// A hash of the expression's tokens. Const code compares it instead of the value.
    pub source_hash: u64,
    pub evaluate: fn() -> T,
}

/// The value of `default = ...`.
pub enum ServerDefault {
    Literal(Literal),
    /// A non-constant expression and its possible JSON types.
    Computed(&'static Computed<Value>, super::JsonTypes),
}

pub struct ExternalDocs {
    pub url: &'static str,
    pub description: Option<&'static str>,
}

pub struct Discriminant {
    pub name: &'static str,
    pub docs: &'static str,
    pub value: i64,
}

/// Marks a type as the root of a custom resource.
pub struct Resource {
    /// Whether kube generated the root struct, which serializes `apiVersion`, `kind` and `metadata`
    /// in addition to the shape's fields.
    pub generated: bool,
    /// A string shape with the markers for `metadata.name`.
    pub name: Option<super::Ref>,
    /// For `default_status`, the JSON of the status type's `Default`.
    pub default_status: Option<fn() -> Option<Value>>,
    /// The paths of the scale subresource, such as `.spec.replicas`.
    pub scale_paths: &'static [&'static str],
}

impl Marker {
    /// Returns the marker's key in `#[structural(...)]`.
    pub(crate) const fn get_key(&self) -> &'static str {
        match *self {
            Marker::Bound(Bound::MINIMUM, _) => "minimum",
            Marker::Bound(Bound::MAXIMUM, _) => "maximum",
            Marker::Bound(Bound::EXCLUSIVE_MINIMUM, _) => "exclusive_minimum",
            Marker::Bound(Bound::EXCLUSIVE_MAXIMUM, _) => "exclusive_maximum",
            Marker::MultipleOf(_) => "multiple_of",
            Marker::Count(Count::MIN_LENGTH, _) => "min_length",
            Marker::Count(Count::MAX_LENGTH, _) => "max_length",
            Marker::Count(Count::MIN_ITEMS, _) => "min_items",
            Marker::Count(Count::MAX_ITEMS, _) => "max_items",
            Marker::Count(Count::MIN_PROPERTIES, _) => "min_properties",
            Marker::Count(Count::MAX_PROPERTIES, _) => "max_properties",
            Marker::Pattern(_) | Marker::ComputedPattern(_) => "pattern",
            Marker::Format(_) => "format",
            Marker::EnumValues(_) | Marker::EnumStrings(_) => "enum_values",
            Marker::Items(_) => "items",
            Marker::Values(_) => "values",
            Marker::ListType(_) => "list_type",
            Marker::ListMapKeys(_) => "list_map_keys",
            Marker::MapType(_) => "map_type",
            Marker::PreserveUnknownFields => "preserve_unknown_fields",
            Marker::EmbeddedResource => "embedded_resource",
            Marker::Validation(_) => "validation",
            Marker::Immutable(_) => "immutable",
            Marker::Presence(Presence::ExactlyOne, _) => "exactly_one_of",
            Marker::Presence(Presence::AtMostOne, _) => "at_most_one_of",
            Marker::Presence(Presence::AtLeastOne, _) => "at_least_one_of",
            Marker::MaxBytes(_) => "ArrayString",
            Marker::Default(_) => "default",
            Marker::NoNestedDefaults => "no_nested_defaults",
            Marker::Nullable => "nullable",
            Marker::Title(_) => "title",
            Marker::Description(_) => "description",
            Marker::Example(_) => "example",
            Marker::ExternalDocs(_) => "external_docs",
            Marker::MaxDescription(_) => "max_description",
            Marker::UpstreamDocs => "upstream_docs",
            Marker::NoUpstreamMarkers => "no_upstream_markers",
            Marker::Partial => "partial",
            Marker::Lossless => "lossless",
            Marker::Resource(_) => "resource",
            Marker::Discriminants(_) | Marker::Hint(_) => "with",
        }
    }

    /// Returns the class of this marker. The match is exhaustive, so that a new marker must be
    /// assigned a class.
    const fn get_class(&self) -> MarkerClass {
        match self {
            Marker::Bound(..)
            | Marker::MultipleOf(_)
            | Marker::Count(..)
            | Marker::Pattern(_)
            | Marker::ComputedPattern(_)
            | Marker::Format(_)
            | Marker::EnumValues(_)
            | Marker::EnumStrings(_)
            | Marker::Discriminants(_) => MarkerClass::Limit,
            Marker::Validation(_)
            | Marker::Immutable(_)
            | Marker::Presence(..)
            | Marker::MaxBytes(_) => MarkerClass::Rule,
            Marker::ListType(_)
            | Marker::ListMapKeys(_)
            | Marker::MapType(_)
            | Marker::EmbeddedResource
            | Marker::Resource(Resource { generated: true, .. }) => MarkerClass::Extension,
            Marker::Items(_)
            | Marker::Values(_)
            | Marker::PreserveUnknownFields
            | Marker::Default(_)
            | Marker::NoNestedDefaults
            | Marker::Nullable
            | Marker::Title(_)
            | Marker::Description(_)
            | Marker::Example(_)
            | Marker::ExternalDocs(_)
            | Marker::MaxDescription(_)
            | Marker::UpstreamDocs
            | Marker::NoUpstreamMarkers
            | Marker::Partial
            | Marker::Lossless
            | Marker::Resource(_)
            | Marker::Hint(_) => MarkerClass::Other,
        }
    }

    pub(crate) const fn is_limit(&self) -> bool {
        matches!(self.get_class(), MarkerClass::Limit)
    }

    pub(crate) const fn is_rule(&self) -> bool {
        matches!(self.get_class(), MarkerClass::Rule)
    }

    /// Whether the marker becomes an `x-kubernetes-*` keyword that all variants at one position
    /// must share.
    pub(crate) const fn is_extension(&self) -> bool {
        matches!(self.get_class(), MarkerClass::Rule | MarkerClass::Extension)
    }
}

/// Determines whether variants that share a schema node may differ in a marker.
enum MarkerClass {
    /// A validation keyword that is allowed in a `oneOf` branch, so variants may differ in it.
    Limit,
    /// Becomes a CEL rule, which no branch may have.
    Rule,
    /// Becomes another `x-kubernetes-*` keyword that no branch may have.
    Extension,
    /// Documentation, or a marker that applies to nested values.
    Other,
}
