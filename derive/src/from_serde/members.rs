//! Converts serde's fields and variants to the model.

use super::{ContainerReader, create_override_shape, read_doc_comment};
use crate::attrs::Marker;
use crate::attrs::keys::Key;
use crate::attrs::{AttributeOwner, Attrs, Position, SchemaOverride, keys};
use crate::docs::Docs;
use crate::generics::uses_parameters;
use crate::model::*;
use proc_macro2::Span;
use quote::ToTokens;
use quote::quote;
use serde_derive_internals::ast::{self, Data, Style};
use serde_derive_internals::attr;
use serde_derive_internals::name::{MultiName, Name};
use std::collections::BTreeSet;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{ExprPath, Member};

#[derive(Clone, Copy)]
struct SerdeDirections {
    written: bool,
    read: bool,
}

impl ContainerReader<'_> {
    pub(super) fn read_fields(
        &mut self,
        style: Style,
        fields: &[ast::Field],
        owner: &str,
    ) -> Shape {
        match style {
            Style::Struct => Shape::Struct(self.read_struct(fields, owner)),
            Style::Tuple => self.read_tuple(fields, owner),
            Style::Unit | Style::Newtype => Shape::Null,
        }
    }

    /// Parses the attributes of `owner`. Reports each `#[structural]` key as an error if
    /// `is_skipped`, or if another type provides the schema.
    fn read_attrs(&mut self, owner: &AttributeOwner, is_skipped: bool) -> Attrs {
        let mut attrs = Attrs::parse(owner.attributes, owner.position, self.context);
        let reason = match &self.replaced_by {
            Some(attribute) => {
                format!(
                    "`{attribute}` takes the schema from another type. Move the attribute to that \
                     type"
                )
            }
            None if is_skipped => {
                "serde skips this field or variant, so it is not in the schema. Remove the \
                 attribute"
                    .to_owned()
            }
            None => {
                attrs.add_foreign(owner, self.context);
                self.bounds.fields.extend(attrs.bound.take().into_iter().flatten());
                return attrs;
            }
        };
        let label = &owner.label;
        for key in attrs.keys.iter().filter(|key| *key != keys::IGNORE_FOREIGN.name) {
            self.add_error(key.span(), format!("`{key}` on `{label}` would do nothing: {reason}"));
        }
        Attrs::default()
    }

    pub(super) fn read_member(&mut self, field: &ast::Field, owner: &str) -> (Node, Attrs) {
        let (label, span) = match &field.member {
            Member::Named(ident) => (format!("{owner}.{}", ident.unraw()), ident.span()),
            Member::Unnamed(index) => (format!("{owner}.{}", index.index), field.ty.span()),
        };
        let serde = &field.attrs;
        let is_skipped = serde.skip_serializing()
            && serde.skip_deserializing()
            && !matches!(self.container.data, Data::Struct(Style::Newtype, _));
        let owner = AttributeOwner {
            attributes: &field.original.attrs,
            position: Position::Field,
            label: label.clone(),
            field_type: Some(field.ty),
            serialized_name: Some(&serde.name().serialize_name().value),
        };
        let mut attrs = self.read_attrs(&owner, is_skipped);
        self.check_server_default(field, &attrs, &label);
        self.add_serde_bounds(serde.ser_bound(), serde.de_bound());
        if !is_skipped {
            self.check_serde_as(field, &label);
        }
        let shape = match (attrs.schema_override.take(), get_deserialize_with(serde)) {
            (Some((key, schema_override)), Some(_)) => {
                let may_reject_null = matches!(schema_override, SchemaOverride::With(_))
                    && !skips_none(serde)
                    && !serde.flatten();
                attrs
                    .markers
                    .extend(may_reject_null.then(|| self.create_option_hint(field, key.span())));
                // serde does not call `deserialize_with` for a missing field.
                Shape::Required(create_override_shape(schema_override, field.ty).into())
            }
            (Some((_, schema_override)), None) => Shape::OptionalLike(
                create_override_shape(schema_override, field.ty).into(),
                field.ty.clone(),
            ),
            (None, reader) => {
                if !is_skipped {
                    self.require_override(reader.or(serde.serialize_with()), &label);
                }
                Shape::Rust(field.ty.clone())
            }
        };
        (
            Node {
                label,
                span,
                shape,
                markers: std::mem::take(&mut attrs.markers),
                unroll: attrs.unroll.take(),
            },
            attrs,
        )
    }

    /// Creates the hint that lets the runtime test whether the deserializer of an `Option` `field`
    /// accepts null.
    fn create_option_hint(&self, field: &ast::Field, span: Span) -> Marker {
        let ty = field.ty;
        let reads_null = match self.get_deserializer(field) {
            Deserializer::Function(read) => {
                quote!(::core::result::Result::<#ty, _>::is_ok(&#read(__s::Value::Null)))
            }
            _ => quote!(true),
        };
        let hint = quote!(if __s::TraitProbe::<#ty>::IS_OPTION {
            __s::Hint::ReadsNull(|| #reads_null)
        } else {
            __s::Hint::Declared
        });
        Marker::new(span, quote!(__s::Marker::Hint(const { use __s::TraitFallback as _; #hint })))
    }

    fn get_deserializer(&self, field: &ast::Field) -> Deserializer {
        let generics = self.container.generics;
        match get_deserialize_with(&field.attrs) {
            None => Deserializer::Trait,
            Some(path)
                if uses_parameters(path, generics) || uses_parameters(field.ty, generics) =>
            {
                Deserializer::Uncallable
            }
            Some(path) => Deserializer::Function(path.clone()),
        }
    }

    /// Rejects `#[serde_as]` on `field` if the macro has not been expanded yet. Its expansion adds
    /// `serialize_with` and `deserialize_with` to the field.
    fn check_serde_as(&self, field: &ast::Field, label: &str) {
        let is_expanded =
            get_deserialize_with(&field.attrs).or(field.attrs.serialize_with()).is_some();
        let attribute =
            field.original.attrs.iter().find(|attribute| attribute.path().is_ident("serde_as"));
        if let Some(attribute) = attribute.filter(|_| !is_expanded && self.replaced_by.is_none()) {
            self.add_error(
                attribute.path().span(),
                format!(
                    "`serde_as` changes how `{label}` is written, but a derive above it cannot see \
                     how. Move `#[serde_as]` above every `#[derive(...)]` of `{}`",
                    self.container.ident
                ),
            );
        }
    }

    /// Rejects each of `doc_keys` in `attrs`, for a member that has no schema node of its own.
    fn reject_doc_attributes(&self, attrs: &Attrs, doc_keys: &[Key], label: &str) {
        for key in doc_keys.iter().filter_map(|key| attrs.find_key(key)) {
            self.add_error(
                key.span(),
                format!(
                    "`{key}` on `{label}` would do nothing, because its fields become part of the \
                     object around it. Move `{key}` to the type that holds `{label}`"
                ),
            );
        }
    }

    fn require_override(&self, function: Option<&ExprPath>, label: &str) {
        if let Some(function) = function.filter(|_| self.replaced_by.is_none()) {
            self.add_error(
                function.span(),
                format!(
                    "`{label}` has its own serde functions, so its Rust type does not say what its \
                     JSON is. Name a type with the same JSON, as in `#[structural(with = String)]` \
                     (or `Option<String>` if null is written, or \
                     `structural_schema::formats::HumanDuration` for `humantime_serde`), or leave \
                     the value unchecked with `#[structural(opaque)]`"
                ),
            );
        }
    }

    /// Returns the serialized name, and the aliases that serde also accepts.
    fn read_names(
        &self,
        name: &MultiName,
        read: &BTreeSet<Name>,
        directions: SerdeDirections,
        node: &Node,
    ) -> SerdeNames {
        let written =
            if directions.written { name.serialize_name() } else { name.deserialize_name() }
                .value
                .clone();
        if directions.read
            && !read.iter().any(|name| name.value == written)
            && self.replaced_by.is_none()
        {
            self.add_error(node.span, format!(
                "`{}` is written as `{written}` but read as `{}`, so serde cannot read back what \
                 it writes. Use one name, or add `#[serde(alias = \"{written}\")]`",
                node.label,
                name.deserialize_name(),
            ));
        }
        let aliases = read
            .iter()
            .filter(|name| directions.read && name.value != written)
            .map(|name| name.value.clone())
            .collect();
        SerdeNames { written, aliases }
    }

    fn read_struct(&mut self, fields: &[ast::Field], owner: &str) -> Struct {
        let serde = &self.container.attrs;
        let mut record = Struct {
            fields: Vec::with_capacity(fields.len()),
            denies_unknown_fields: serde.deny_unknown_fields(),
            lossy: fields
                .iter()
                .any(|field| field.attrs.skip_serializing() || field.attrs.skip_deserializing()),
            default: get_default_fn(serde.default())
                .map(|function| (self.get_self_type().into_token_stream(), function)),
            is_packed: serde.is_packed(),
        };
        if let (attr::TagType::Internal { tag }, Data::Struct(..)) =
            (serde.tag(), &self.container.data)
        {
            let shape = Shape::Constant(serde.name().serialize_name().value.clone());
            let node = Node::new(format!("{owner}.{tag}"), self.container.ident.span(), shape);
            record.fields.push(Field { skips_deserializing: true, ..Field::from_node(tag, node) });
        }
        record.fields.extend(fields.iter().filter_map(|field| self.read_field(field, owner)));
        record.lossy |= record.fields.iter().any(|field| field.hides_default);
        record
    }

    fn read_field(&mut self, field: &ast::Field, owner: &str) -> Option<Field> {
        let (mut node, attrs) = self.read_member(field, owner);
        let serde = &field.attrs;
        let directions = SerdeDirections {
            written: !serde.skip_serializing(),
            read: !serde.skip_deserializing(),
        };
        if !directions.written && !directions.read {
            return None;
        }
        let docs =
            read_doc_comment(&field.original.attrs, &attrs).with_deprecation(&field.original.attrs);
        if serde.flatten() {
            self.reject_doc_attributes(
                &attrs,
                &[keys::TITLE, keys::DESCRIPTION, keys::EXAMPLE, keys::EXTERNAL_DOCS],
                &node.label,
            );
            if !directions.read {
                node.shape = Shape::Optional(node.shape.into());
            }
            let name = field.member.to_token_stream().to_string();
            let docs = Docs::default().with_deprecation(&field.original.attrs);
            return Some(Field {
                docs,
                flatten: true,
                skips_deserializing: !directions.read,
                ..Field::from_node(&name, node)
            });
        }
        let source = match get_default_fn(serde.default()) {
            _ if !directions.read => None,
            Some(function) => Some(DefaultSource::Own(function)),
            None => (!self.container.attrs.default().is_none())
                .then(|| DefaultSource::Container(field.member.clone())),
        };
        if let (Some(key), None) = (attrs.find_key(&keys::NO_DEFAULT), &source) {
            self.add_error(
                key.span(),
                format!(
                    "`no_default` would do nothing: `{}` has no `#[serde(default)]`. Remove \
                     `no_default`",
                    node.label
                ),
            );
        }
        let defaulted = source.is_some();
        let has_key = |key| attrs.find_key(key).is_some();
        let has_server_default = has_key(&keys::DEFAULT);
        let hides_default = defaulted
            && (!self.states_defaults
                || has_key(&keys::NO_DEFAULT)
                || has_key(&keys::NO_NESTED_DEFAULTS));
        let skips_none = skips_none(serde);
        let is_none = directions.written
            && skips_none
            && matches!(source, Some(DefaultSource::Own(DefaultFn::Trait)));
        // A field that is never serialized may contain a secret, and a field with a `getter` is not
        // accessible.
        let emits_default = !hides_default
            && !has_server_default
            && directions.written
            && !is_none
            && serde.getter().is_none();
        let default = source.filter(|_| emits_default).map(|source| FieldDefault {
            ty: field.ty.clone(),
            source,
            serialize_with: serde.serialize_with().cloned(),
            deserializer: self.get_deserializer(field),
            is_declared: !matches!(node.shape, Shape::Rust(_)),
        });
        let is_lossless = has_key(&keys::LOSSLESS);
        // With `skip_serializing_if` and no schema override, `lossless` applies to the predicate.
        if serde.skip_serializing_if().is_some() && matches!(node.shape, Shape::Rust(_)) {
            node.markers.retain(|marker| marker.key != keys::LOSSLESS.name);
        }
        let names = self.read_names(serde.name(), serde.aliases(), directions, &node);
        Some(Field {
            has_container_default_function: serde.default().is_none()
                && matches!(self.container.attrs.default(), attr::Default::Path(_)),
            has_lossy_skip: !directions.written
                || !is_lossless && !has_server_default && may_skip_non_default_value(serde),
            has_server_default,
            has_custom_skip: serde.skip_serializing_if().is_some() && !skips_none && !is_lossless,
            original_name: find_original_name(&node.label, &names.written),
            names,
            docs,
            node,
            flatten: false,
            defaulted,
            default,
            hides_default,
            has_default_function: matches!(serde.default(), attr::Default::Path(_)),
            skips_deserializing: !directions.read,
            may_skip_serializing: !directions.written || serde.skip_serializing_if().is_some(),
            skips_none,
        })
    }

    /// Whether serde skips the positional `field`. Reports an error if it is skipped in one
    /// direction only.
    fn is_skipped(&self, field: &ast::Field, node: &Node) -> bool {
        if field.attrs.skip_serializing() != field.attrs.skip_deserializing()
            && self.replaced_by.is_none()
        {
            self.add_error(
                node.span,
                format!(
                    "`{}` is skipped in one direction only, so serde cannot read back what it \
                     writes. Use `#[serde(skip)]`, or name the fields",
                    node.label
                ),
            );
        }
        field.attrs.skip_serializing()
    }

    fn read_tuple(&mut self, fields: &[ast::Field], owner: &str) -> Shape {
        let (mut members, mut required) = (Vec::new(), 0);
        for field in fields {
            let (node, _) = self.read_member(field, owner);
            if !self.is_skipped(field, &node) {
                members.push(node);
                if field.attrs.default().is_none() && self.container.attrs.default().is_none() {
                    required = members.len();
                }
            }
        }
        Shape::Tuple { members, required }
    }

    pub(super) fn read_variant(&mut self, variant: &ast::Variant, owner: &str) -> Option<Variant> {
        let (serde, span) = (&variant.attrs, variant.ident.span());
        let label = format!("{owner}::{}", variant.ident.unraw());
        let owner = AttributeOwner {
            attributes: &variant.original.attrs,
            position: Position::Variant,
            label: label.clone(),
            field_type: None,
            serialized_name: Some(&serde.name().serialize_name().value),
        };
        let mut attrs = self.read_attrs(&owner, serde.skip_deserializing());
        if serde.skip_deserializing() {
            return None;
        }
        self.add_serde_bounds(serde.ser_bound(), serde.de_bound());
        let mut docs = attrs
            .variant_docs
            .take()
            .unwrap_or_else(|| read_doc_comment(&variant.original.attrs, &attrs));
        let untagged =
            serde.untagged() || matches!(self.container.attrs.tag(), attr::TagType::None);
        if untagged || matches!(self.container.attrs.tag(), attr::TagType::Internal { .. }) {
            self.reject_doc_attributes(
                &attrs,
                &[keys::TITLE, keys::EXAMPLE, keys::EXTERNAL_DOCS],
                &label,
            );
        }
        let outer_replacement = self.replaced_by.clone();
        match &attrs.schema_override {
            Some((key, _)) => self.replaced_by = Some(format!("#[structural({key})]")),
            None => {
                self.require_override(serde.deserialize_with().or(serde.serialize_with()), &label)
            }
        }
        let mut node = Node::new(
            label.clone(),
            span,
            self.read_fields(variant.style, &variant.fields, &label),
        );
        if let (Style::Newtype, [field]) = (variant.style, &variant.fields[..]) {
            let (content, field_attrs) = self.read_member(field, &label);
            if docs.is_empty() && attrs.find_key(&keys::DESCRIPTION).is_none() {
                docs = read_doc_comment(&field.original.attrs, &field_attrs);
            }
            if !self.is_skipped(field, &content) {
                node = Node { label, span, ..content };
            }
        }
        self.replaced_by = outer_replacement;
        match attrs.schema_override {
            Some((_, SchemaOverride::With(ty))) => {
                node.shape = Shape::Required(Shape::Declared(Shape::Rust(*ty).into()).into())
            }
            Some(_) => node.shape = Shape::Declared(Shape::Any.into()),
            None => {}
        }
        node.markers.extend(attrs.markers);
        node.unroll = node.unroll.or(attrs.unroll);
        let names = match untagged {
            true => SerdeNames { written: variant.ident.unraw().to_string(), aliases: Vec::new() },
            false => self.read_names(
                serde.name(),
                serde.aliases(),
                SerdeDirections { written: !serde.skip_serializing(), read: true },
                &node,
            ),
        };
        let docs = docs.with_deprecation(&variant.original.attrs);
        Some(Variant {
            names,
            docs,
            node,
            untagged,
            other: serde.other(),
            is_open: serde.other() && self.allows_unknown_variants,
        })
    }
}

/// Returns the `deserialize_with` of `field`, except the one that serde adds for
/// `#[serde(borrow)]`, which does not change the JSON.
fn get_deserialize_with(field: &attr::Field) -> Option<&ExprPath> {
    field.deserialize_with().filter(|function| function.path.segments[0].ident != "_serde")
}

/// Returns the Rust field name at the end of `label`, unless it equals `serialized_name` apart from
/// case, `_` and `-`.
fn find_original_name(label: &str, serialized_name: &str) -> Option<String> {
    let rust_name = label.rsplit_once('.')?.1;
    let (mut rust_bytes, mut serialized_bytes) = (rust_name.as_bytes(), serialized_name.as_bytes());
    // A derive runs unoptimized, where slice patterns are far faster than iterators.
    let is_equal = loop {
        (rust_bytes, serialized_bytes) = match (rust_bytes, serialized_bytes) {
            ([b'_', rest @ ..], other) | (rest, [b'_' | b'-', other @ ..]) => (rest, other),
            ([left, rest @ ..], [right, other @ ..]) if *left | 0x20 == *right | 0x20 => {
                (rest, other)
            }
            (rest, other) => break rest.is_empty() && other.is_empty(),
        };
    };
    (!is_equal).then(|| rust_name.to_owned())
}

fn get_default_fn(default: &attr::Default) -> Option<DefaultFn> {
    match default {
        attr::Default::None => None,
        attr::Default::Default => Some(DefaultFn::Trait),
        attr::Default::Path(path) => Some(DefaultFn::Path(path.clone())),
    }
}

/// Whether `field` omits an empty value, judging by the predicate's name, and has a default
/// function that may return a non-empty one.
fn may_skip_non_default_value(field: &attr::Field) -> bool {
    let is_named = |function: &ExprPath, names: &[&str]| {
        function
            .path
            .segments
            .last()
            .is_some_and(|segment| names.iter().any(|name| segment.ident == name))
    };
    let attr::Default::Path(function) = field.default() else { return false };
    !is_named(function, &["new", "default"])
        && field.skip_serializing_if().is_some_and(|predicate| {
            is_named(predicate, &["is_empty", "is_none", "is_zero", "not"])
        })
}

pub(super) fn skips_none(field: &attr::Field) -> bool {
    field.skip_serializing() || field.skip_serializing_if().is_some_and(is_option_is_none)
}

/// Whether the path of `predicate` ends in `Option::is_none`. A false negative is safe: the field
/// stays nullable.
fn is_option_is_none(predicate: &ExprPath) -> bool {
    let mut segments = predicate.path.segments.iter().rev().map(|segment| &segment.ident);
    segments.next().is_some_and(|name| name == "is_none")
        && segments.next().is_some_and(|name| name == "Option")
}
