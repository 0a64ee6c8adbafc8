//! Converts serde's AST to the model. Only this module depends on `serde_derive_internals`, whose
//! API is unstable.

mod members;
mod repr;
mod server_default;

use crate::attrs::{AttributeOwner, Attrs, ParseContext, Position, SchemaOverride, keys};
use crate::bounds;
use crate::docs::Docs;
use crate::errors::Errors;
use crate::model::*;
use proc_macro2::Span;
use quote::ToTokens;
use serde_derive_internals::ast::{self, Data, Style};
use serde_derive_internals::{Ctxt, Derive, attr};
use syn::ext::IdentExt;
use syn::{DeriveInput, Ident, Type, WherePredicate};

/// Returns the model of `input` and its declared bounds, or `None` if serde rejects the type.
pub fn build_item(
    input: &DeriveInput,
    mut type_attrs: Attrs,
    errors: &Errors,
) -> Option<(Item, bounds::DeclaredBounds)> {
    let serde_errors = Ctxt::new();
    let container = ast::Container::from_ast(
        &serde_errors,
        input,
        Derive::Deserialize,
        &Ident::new("__private", Span::call_site()),
    );
    errors.collect_error(serde_errors.check())?;
    let container = container?;
    let label = input.ident.unraw().to_string();
    let context = ParseContext::from_input(input, errors);
    type_attrs.add_foreign(&AttributeOwner::from_type(input, Position::Type), context);

    let mut reader = ContainerReader {
        container: &container,
        context,
        states_defaults: type_attrs.find_key(&keys::NO_DEFAULT).is_none(),
        allows_unknown_variants: type_attrs.find_key(&keys::ALLOW_UNKNOWN_VARIANTS).is_some(),
        replaced_by: None,
        bounds: bounds::DeclaredBounds {
            container: type_attrs.bound.take(),
            ..bounds::DeclaredBounds::default()
        },
    };
    reader.add_serde_bounds(container.attrs.ser_bound(), container.attrs.de_bound());
    let mut docs = read_doc_comment(&input.attrs, &type_attrs);
    let mut body = reader.read_body(label, &mut type_attrs, &mut docs);
    if let Some(key) = type_attrs.find_key(&keys::NO_DEFAULT) {
        let mut has_default = false;
        body.for_each(&mut |node| {
            has_default |= matches!(
                &node.shape,
                Shape::Struct(record) if record.fields.iter().any(|field| field.defaulted)
            )
        });
        if !has_default {
            errors.add(
                key.span(),
                format!(
                    "`no_default` would do nothing: no field of `{}` has a `#[serde(default)]`. \
                     Move `no_default` to the type or field that has the default",
                    body.label
                ),
            );
        }
    }
    if let Some(key) =
        type_attrs.find_key(&keys::ALLOW_UNKNOWN_VARIANTS).filter(|_| !reader.has_other_variant())
    {
        errors.add(
            key.span(),
            format!(
                "`allow_unknown_variants` needs a variant that serde reads unknown names as, and \
                 `{}` has none. Add `#[serde(other)]` to a unit variant, or remove \
                 `allow_unknown_variants`",
                body.label
            ),
        );
    }
    body.markers.splice(..0, std::mem::take(&mut type_attrs.markers));
    let item = Item {
        ident: input.ident.clone(),
        generics: input.generics.clone(),
        arguments: Vec::new(),
        docs,
        body,
        probes_deserialize: true,
        json_schema: type_attrs.find_key(&keys::JSON_SCHEMA).cloned(),
    };
    Some((item, reader.bounds))
}

struct ContainerReader<'a> {
    container: &'a ast::Container<'a>,
    context: ParseContext<'a>,
    states_defaults: bool,
    allows_unknown_variants: bool,
    /// The attribute that replaces the schema of this type, or of the current variant, with another
    /// type's.
    replaced_by: Option<String>,
    bounds: bounds::DeclaredBounds,
}

fn read_doc_comment(attributes: &[syn::Attribute], attrs: &Attrs) -> Docs {
    if attrs.find_key(&keys::DESCRIPTION).is_some() {
        Docs::default()
    } else {
        Docs::from_attributes(attributes)
    }
}

impl ContainerReader<'_> {
    fn add_error(&self, span: Span, message: String) {
        self.context.errors.add(span, message);
    }

    fn has_other_variant(&self) -> bool {
        let Data::Enum(variants) = &self.container.data else { return false };
        variants.iter().any(|variant| variant.attrs.other())
    }

    fn add_serde_bounds(
        &mut self,
        written: Option<&[WherePredicate]>,
        read: Option<&[WherePredicate]>,
    ) {
        for predicates in [written, read].into_iter().flatten() {
            self.bounds.serde.get_or_insert_default().extend_from_slice(predicates);
        }
    }

    fn get_self_type(&self) -> Type {
        let (ident, (_, generics, _)) =
            (&self.container.ident, self.container.generics.split_for_impl());
        match self.container.attrs.remote() {
            Some(remote) if !remote.is_ident("Self") => syn::parse_quote!(#remote #generics),
            _ => syn::parse_quote!(#ident #generics),
        }
    }

    fn read_body(&mut self, label: String, type_attrs: &mut Attrs, docs: &mut Docs) -> Node {
        let serde = &self.container.attrs;
        let (read, written) = (serde.type_from().or(serde.type_try_from()), serde.type_into());
        self.replaced_by = match (&type_attrs.schema_override, read, written) {
            (Some((key, _)), ..) => Some(format!("#[structural({key})]")),
            // With only `into`, deserialization still uses the fields.
            (_, None, _) => None,
            _ => Some("#[serde(from, into)]".to_owned()),
        };
        self.check_repr(type_attrs);
        let mut node = self.read_derived_body(label, type_attrs, docs);
        let derived = std::mem::replace(&mut node.shape, Shape::Null);
        let to_shape = |ty: &Type| Shape::Rust(ty.clone());
        node.shape = match (type_attrs.schema_override.take(), read, written) {
            (Some((_, SchemaOverride::With(ty))), ..) => {
                node.markers.extend(self.create_discriminants_marker(type_attrs));
                Shape::Declared(Shape::Rust(*ty).into())
            }
            (Some((_, schema_override)), ..) => {
                create_override_shape(schema_override, &self.get_self_type())
            }
            (None, None, None) => derived,
            (None, Some(read), Some(written))
                if read.to_token_stream().to_string() == written.to_token_stream().to_string() =>
            {
                Shape::Declared(to_shape(read).into())
            }
            (None, Some(read), Some(written)) => {
                Shape::Converted { read: to_shape(read).into(), written: to_shape(written).into() }
            }
            (None, Some(read), None) => {
                Shape::Converted { read: to_shape(read).into(), written: derived.into() }
            }
            (None, None, Some(written)) => {
                Shape::Converted { read: derived.into(), written: to_shape(written).into() }
            }
        };
        node
    }

    fn read_derived_body(&mut self, label: String, type_attrs: &Attrs, docs: &mut Docs) -> Node {
        let (container, span) = (self.container, self.container.ident.span());
        let (style, fields) = match &container.data {
            Data::Struct(style, fields) => (*style, fields),
            Data::Enum(variants) => {
                let variants = variants
                    .iter()
                    .filter_map(|variant| self.read_variant(variant, &label))
                    .collect();
                return Node::new(label, span, Shape::Enum(self.read_tagging(), variants));
            }
        };
        let is_transparent = container.attrs.transparent();
        let shape = match fields.iter().find(|field| {
            if is_transparent { field.attrs.transparent() } else { matches!(style, Style::Newtype) }
        }) {
            Some(field) => {
                let (mut node, attrs) = self.read_member(field, &label);
                if docs.is_empty() && type_attrs.find_key(&keys::DESCRIPTION).is_none() {
                    *docs = read_doc_comment(&field.original.attrs, &attrs);
                }
                if !is_transparent {
                    node.shape = Shape::Required(node.shape.into());
                }
                return Node { label, ..node };
            }
            None => self.read_fields(style, fields, &label),
        };
        Node::new(label, span, shape)
    }

    fn read_tagging(&self) -> Tagging {
        match self.container.attrs.tag() {
            attr::TagType::External | attr::TagType::None => Tagging::External,
            attr::TagType::Internal { tag } => Tagging::Internal { tag: tag.clone() },
            attr::TagType::Adjacent { tag, content } => Tagging::Adjacent {
                tag: tag.clone(),
                content: content.clone(),
                denies_unknown_fields: self.container.attrs.deny_unknown_fields(),
            },
        }
    }
}

fn create_override_shape(schema_override: SchemaOverride, rust_type: &Type) -> Shape {
    Shape::Declared(Box::new(match schema_override {
        SchemaOverride::With(ty) => Shape::Rust(*ty),
        SchemaOverride::Opaque => Shape::Any,
        SchemaOverride::JsonSchema => Shape::JsonSchema(rust_type.clone()),
    }))
}
