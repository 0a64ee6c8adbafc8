//! The table of `#[structural(...)]` keys. `docs/architecture.md` describes how to add one.

use super::values::ValueForm::{self, *};
use Position::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Type,
    Variant,
    Field,
    /// In `items(...)` or `values(...)`.
    Nested,
    Resource,
    /// In `resource(name(...))`.
    Name,
}

pub struct Key {
    pub name: &'static str,
    pub syntax: Syntax,
    pub positions: &'static [Position],
}

#[derive(Clone, Copy)]
pub enum Syntax {
    Marker(ValueForm),
    /// A marker that contains other markers. The value is the name of its `Marker` variant.
    Nested(&'static str),
    /// A flag that only the derive reads.
    Switch,
    With,
    Opaque,
    FromJsonSchema,
    Unroll,
    Bound,
    Crate,
    Resource,
    Name,
}

// The positions at which a key is allowed. The runtime checks the type of the annotated value.
const ON_DECLARATIONS: &[Position] = &[Type, Variant, Field];
const ALSO_NESTED: &[Position] = &[Type, Variant, Field, Nested];
const ALSO_NESTED_OR_IN_NAME: &[Position] = &[Type, Variant, Field, Nested, Name];
const ALSO_NESTED_OR_IN_RESOURCE: &[Position] = &[Type, Variant, Field, Nested, Resource];
const ALSO_IN_RESOURCE: &[Position] = &[Type, Variant, Field, Resource];
const ANYWHERE: &[Position] = &[Type, Variant, Field, Nested, Resource, Name];

const fn define_marker_key(
    name: &'static str,
    form: ValueForm,
    positions: &'static [Position],
) -> Key {
    define_key(name, Syntax::Marker(form), positions)
}

const fn define_key(name: &'static str, syntax: Syntax, positions: &'static [Position]) -> Key {
    Key { name, syntax, positions }
}

// The keys that other modules look up are constants, so that a misspelled key does not compile.
pub const ENUM_VALUES: Key = define_marker_key("enum_values", EnumValues, ALSO_NESTED_OR_IN_NAME);
pub const ITEMS: Key = define_key("items", Syntax::Nested("Items"), ALSO_NESTED);
pub const VALUES: Key = define_key("values", Syntax::Nested("Values"), ALSO_NESTED);
pub const VALIDATION: Key = define_marker_key("validation", Validation, ANYWHERE);
pub const DEFAULT: Key = define_marker_key("default", DefaultValue, &[Field]);
pub const NO_NESTED_DEFAULTS: Key =
    define_marker_key("no_nested_defaults", Flag("NoNestedDefaults"), ON_DECLARATIONS);
pub const IMMUTABLE: Key = define_marker_key("immutable", Immutable, ALSO_NESTED);
pub const TITLE: Key = define_marker_key("title", Text("Title"), ALSO_NESTED_OR_IN_RESOURCE);
pub const DESCRIPTION: Key =
    define_marker_key("description", Text("Description"), ALSO_NESTED_OR_IN_RESOURCE);
pub const EXAMPLE: Key = define_marker_key("example", Example, ALSO_NESTED_OR_IN_RESOURCE);
pub const EXTERNAL_DOCS: Key =
    define_marker_key("external_docs", ExternalDocs, ALSO_NESTED_OR_IN_RESOURCE);
pub const NO_DEFAULT: Key = define_key("no_default", Syntax::Switch, &[Type, Field]);
pub const IGNORE_FOREIGN: Key = define_key("ignore_foreign", Syntax::Switch, ON_DECLARATIONS);
pub const JSON_SCHEMA: Key = define_key("json_schema", Syntax::Switch, &[Type]);
pub const BY_NAME: Key = define_key("by_name", Syntax::Switch, &[Type]);
pub const ALLOW_UNKNOWN_VARIANTS: Key =
    define_key("allow_unknown_variants", Syntax::Switch, &[Type]);
pub const LOSSLESS: Key = define_marker_key("lossless", Flag("Lossless"), ALSO_NESTED);
pub const RESOURCE: Key = define_key("resource", Syntax::Resource, &[Type]);
pub const DEFAULT_STATUS: Key = define_key("default_status", Syntax::Switch, &[Resource]);

pub const KEYS: &[Key] = &[
    define_marker_key("minimum", Bound("MINIMUM"), ALSO_NESTED),
    define_marker_key("maximum", Bound("MAXIMUM"), ALSO_NESTED),
    define_marker_key("exclusive_minimum", Bound("EXCLUSIVE_MINIMUM"), ALSO_NESTED),
    define_marker_key("exclusive_maximum", Bound("EXCLUSIVE_MAXIMUM"), ALSO_NESTED),
    define_marker_key("multiple_of", Number("MultipleOf"), ALSO_NESTED),
    define_marker_key("min_length", Count("MIN_LENGTH"), ALSO_NESTED_OR_IN_NAME),
    define_marker_key("max_length", Count("MAX_LENGTH"), ALSO_NESTED_OR_IN_NAME),
    define_marker_key("pattern", Pattern, ALSO_NESTED_OR_IN_NAME),
    define_marker_key("format", Text("Format"), ALSO_NESTED),
    ENUM_VALUES,
    define_marker_key("min_items", Count("MIN_ITEMS"), ALSO_NESTED),
    define_marker_key("max_items", Count("MAX_ITEMS"), ALSO_NESTED),
    define_marker_key("min_properties", Count("MIN_PROPERTIES"), ALSO_NESTED),
    define_marker_key("max_properties", Count("MAX_PROPERTIES"), ALSO_NESTED),
    ITEMS,
    VALUES,
    define_marker_key("list_type", Text("ListType"), ALSO_NESTED),
    define_marker_key("list_map_keys", Strings("ListMapKeys"), ALSO_NESTED),
    define_marker_key("map_type", Text("MapType"), ALSO_NESTED),
    define_marker_key(
        "preserve_unknown_fields",
        Flag("PreserveUnknownFields"),
        ALSO_NESTED_OR_IN_RESOURCE,
    ),
    define_marker_key("embedded_resource", Flag("EmbeddedResource"), ALSO_NESTED),
    VALIDATION,
    IMMUTABLE,
    define_marker_key("exactly_one_of", Presence("ExactlyOne"), ALSO_NESTED_OR_IN_RESOURCE),
    define_marker_key("at_most_one_of", Presence("AtMostOne"), ALSO_NESTED_OR_IN_RESOURCE),
    define_marker_key("at_least_one_of", Presence("AtLeastOne"), ALSO_NESTED_OR_IN_RESOURCE),
    TITLE,
    DESCRIPTION,
    EXAMPLE,
    EXTERNAL_DOCS,
    define_marker_key("max_description", Length("MaxDescription"), ALSO_IN_RESOURCE),
    define_marker_key("upstream_docs", UpstreamDocs, ALSO_IN_RESOURCE),
    define_marker_key("no_upstream_markers", Flag("NoUpstreamMarkers"), ALSO_IN_RESOURCE),
    define_marker_key("partial", Flag("Partial"), ON_DECLARATIONS),
    DEFAULT,
    NO_DEFAULT,
    NO_NESTED_DEFAULTS,
    define_marker_key("nullable", Flag("Nullable"), ON_DECLARATIONS),
    define_key("with", Syntax::With, ON_DECLARATIONS),
    define_key("opaque", Syntax::Opaque, ON_DECLARATIONS),
    define_key("from_json_schema", Syntax::FromJsonSchema, &[Type, Field]),
    define_key("unroll", Syntax::Unroll, &[Variant, Field]),
    IGNORE_FOREIGN,
    JSON_SCHEMA,
    BY_NAME,
    ALLOW_UNKNOWN_VARIANTS,
    LOSSLESS,
    define_key("bound", Syntax::Bound, &[Type, Field]),
    define_key("crate", Syntax::Crate, &[Type]),
    RESOURCE,
    define_key("name", Syntax::Name, &[Resource]),
    DEFAULT_STATUS,
];

impl Position {
    pub fn describe_position(self) -> &'static str {
        match self {
            Type => "on a type",
            Variant => "on a variant",
            Field => "on a field",
            Nested => "in `items(...)` or `values(...)`",
            Resource => "in `resource(...)`",
            Name => "in `resource(name(...))`",
        }
    }
}

impl Key {
    pub fn is_repeatable(&self) -> bool {
        matches!(self.syntax, Syntax::Marker(Validation | Presence(_)))
    }

    pub fn format_usage(&self) -> String {
        let value = match self.syntax {
            Syntax::Marker(Flag(_) | Immutable | UpstreamDocs)
            | Syntax::Switch
            | Syntax::Opaque
            | Syntax::FromJsonSchema => "",
            Syntax::Marker(Text(_) | Pattern) | Syntax::Bound => " = \"...\"",
            Syntax::Marker(EnumValues | Strings(_) | Presence(_)) => " = [\"a\", \"b\"]",
            Syntax::Marker(Validation) => "(rule = \"...\")",
            Syntax::Marker(ExternalDocs) => "(url = \"...\")",
            Syntax::Marker(Example | DefaultValue) => " = value",
            Syntax::Nested(_) | Syntax::Name | Syntax::Resource => "(...)",
            Syntax::With => " = Type",
            Syntax::Crate => " = path",
            Syntax::Marker(Number(_) | Length(_) | Bound(_) | Count(_)) | Syntax::Unroll => " = N",
        };
        format!("{}{value}", self.name)
    }
}

impl Syntax {
    pub fn is_flag(self) -> bool {
        matches!(
            self,
            Syntax::Marker(Flag(_) | Immutable | UpstreamDocs)
                | Syntax::Switch
                | Syntax::Opaque
                | Syntax::FromJsonSchema
        )
    }

    /// Whether the key accepts the form `key = ...` (`is_assigned`), `key(...)` (`is_list`), or a
    /// bare `key` (neither).
    pub fn accepts_syntax(self, is_assigned: bool, is_list: bool) -> bool {
        match self {
            Syntax::Marker(Immutable) => true,
            _ if self.is_flag() => !is_list,
            Syntax::Marker(Validation | ExternalDocs) => is_assigned || is_list,
            Syntax::Nested(_) | Syntax::Name => is_list,
            Syntax::Resource => !is_assigned,
            _ => is_assigned,
        }
    }
}
