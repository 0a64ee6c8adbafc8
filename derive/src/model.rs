//! The serialized form of a type, as far as its own tokens determine it. This mirrors the runtime's
//! `Shape`.

use crate::attrs::Marker;
use crate::docs::Docs;
use proc_macro2::{Span, TokenStream};
use syn::{ExprPath, Generics, Ident, Member, Type};

pub struct Item {
    pub ident: Ident,
    /// The type's generics, including the bounds that the schema needs.
    pub generics: Generics,
    /// For a generic type, the leaves that its schema depends on.
    pub arguments: Vec<Shape>,
    pub docs: Docs,
    pub body: Node,
    /// Whether the type's `Deserialize` impl is probed. False for the root that kube generates,
    /// whose impl reads more keys than its shape has.
    pub probes_deserialize: bool,
    /// The `json_schema` key, which requests a `JsonSchema` impl.
    pub json_schema: Option<Ident>,
}

/// A type, field or variant: its shape, its markers, and the token that an error underlines.
pub struct Node {
    /// `Type.field` or `Type::Variant`.
    pub label: String,
    pub span: Span,
    pub shape: Shape,
    pub markers: Vec<Marker>,
    pub unroll: Option<TokenStream>,
}

pub enum Shape {
    Null,
    Any,
    Rust(Type),
    JsonSchema(Type),
    /// The shape from `with`, `opaque` or `from_json_schema`, which is optional if the field's Rust
    /// type is an `Option`.
    OptionalLike(Box<Shape>, Type),
    /// The declared shape of a value that user code serializes and deserializes.
    Declared(Box<Shape>),
    Optional(Box<Shape>),
    Required(Box<Shape>),
    /// The name that a struct writes under its tag.
    Constant(String),
    Tuple {
        members: Vec<Node>,
        required: usize,
    },
    Struct(Struct),
    Enum(Tagging, Vec<Variant>),
    Converted {
        read: Box<Shape>,
        written: Box<Shape>,
    },
}

pub struct Struct {
    pub fields: Vec<Field>,
    pub denies_unknown_fields: bool,
    /// Whether a field is skipped or has `no_default`, so that a default that contains this struct
    /// may not round-trip.
    pub lossy: bool,
    /// The type and the function of a container's `#[serde(default)]`.
    pub default: Option<(TokenStream, DefaultFn)>,
    pub is_packed: bool,
}

pub struct Field {
    pub names: SerdeNames,
    /// The name in Rust, if the serialized name differs in more than case and punctuation.
    pub original_name: Option<String>,
    pub docs: Docs,
    pub node: Node,
    pub flatten: bool,
    pub defaulted: bool,
    /// The source of the default value, if the default may go into the schema.
    pub default: Option<FieldDefault>,
    pub hides_default: bool,
    /// Whether the field has `#[structural(default = ...)]`.
    pub has_server_default: bool,
    pub has_default_function: bool,
    pub has_container_default_function: bool,
    /// Whether serde omits a value that differs from the field's default.
    pub has_lossy_skip: bool,
    /// Whether `skip_serializing_if` has a predicate other than `Option::is_none`, without
    /// `lossless`.
    pub has_custom_skip: bool,
    pub skips_deserializing: bool,
    pub may_skip_serializing: bool,
    pub skips_none: bool,
}

pub struct FieldDefault {
    pub ty: Type,
    pub source: DefaultSource,
    pub serialize_with: Option<ExprPath>,
    pub deserializer: Deserializer,
    /// Whether the schema comes from another type than `ty`.
    pub is_declared: bool,
}

/// The function that deserializes a field.
pub enum Deserializer {
    Trait,
    Function(ExprPath),
    /// A function that depends on the type's parameters, and may need bounds that only serde's impl
    /// has.
    Uncallable,
}

pub enum DefaultSource {
    Own(DefaultFn),
    /// The named field of the container's `Default` value.
    Container(Member),
}

pub enum DefaultFn {
    Trait,
    Path(ExprPath),
}

pub struct SerdeNames {
    pub written: String,
    pub aliases: Vec<String>,
}

pub enum Tagging {
    External,
    Internal { tag: String },
    Adjacent { tag: String, content: String, denies_unknown_fields: bool },
}

pub struct Variant {
    pub names: SerdeNames,
    pub docs: Docs,
    /// The variant's data, whose shape is [`Shape::Null`] for a unit variant.
    pub node: Node,
    pub untagged: bool,
    pub other: bool,
    /// Whether the schema accepts any name for this `serde(other)` variant.
    pub is_open: bool,
}

impl Node {
    pub fn new(label: String, span: Span, shape: Shape) -> Node {
        Node { label, span, shape, markers: Vec::new(), unroll: None }
    }

    /// Visits this node and every field and variant in it.
    pub fn for_each<'a>(&'a self, visit: &mut dyn FnMut(&'a Node)) {
        visit(self);
        self.shape.list_members().into_iter().for_each(|member| member.for_each(visit));
    }
}

impl Shape {
    fn list_members(&self) -> Vec<&Node> {
        match self {
            Shape::Tuple { members, .. } => members.iter().collect(),
            Shape::Struct(record) => record.fields.iter().map(|field| &field.node).collect(),
            Shape::Enum(_, variants) => variants.iter().map(|variant| &variant.node).collect(),
            Shape::Converted { read, written } => {
                [read.list_members(), written.list_members()].concat()
            }
            _ => Vec::new(),
        }
    }

    /// Returns the shapes that reference a Rust type, excluding those of fields and variants.
    pub fn list_leaves(&self) -> Vec<&Shape> {
        match self {
            Shape::Rust(_) | Shape::JsonSchema(_) => vec![self],
            Shape::OptionalLike(inner, _)
            | Shape::Declared(inner)
            | Shape::Optional(inner)
            | Shape::Required(inner) => inner.list_leaves(),
            Shape::Converted { read, written } => {
                [read.list_leaves(), written.list_leaves()].concat()
            }
            _ => Vec::new(),
        }
    }
}

impl Field {
    pub fn from_node(name: &str, node: Node) -> Field {
        Field {
            names: SerdeNames { written: name.to_owned(), aliases: Vec::new() },
            original_name: None,
            docs: Docs::default(),
            node,
            flatten: false,
            defaulted: false,
            default: None,
            hides_default: false,
            has_server_default: false,
            has_default_function: false,
            has_container_default_function: false,
            has_lossy_skip: false,
            has_custom_skip: false,
            skips_deserializing: false,
            may_skip_serializing: false,
            skips_none: false,
        }
    }
}

impl SerdeNames {
    pub fn iter(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.written).chain(&self.aliases)
    }
}
