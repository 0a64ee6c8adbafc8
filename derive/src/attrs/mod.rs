//! Parses `#[structural(...)]` with the table in `keys`, and the attributes of other crates that
//! affect a schema.

mod foreign;
pub mod keys;
mod kube;
mod kube_names;
mod values;

pub use foreign::AttributeOwner;
pub use keys::Position;
pub use kube::{KubeAttrs, KubePath, PathUse, SchemaMode};

use crate::docs::{Docs, as_string_literal};
use crate::errors::Errors;
use crate::generics::is_generic;
use keys::{KEYS, Key, Syntax};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, DeriveInput, Expr, Ident, LitStr, Meta, Path, Token, Type, WherePredicate};

#[derive(Default)]
pub struct Attrs {
    pub markers: Vec<Marker>,
    /// A variant's literal `description`. It replaces the doc comment, because a unit variant has
    /// no shape to carry a marker.
    pub variant_docs: Option<Docs>,
    pub schema_override: Option<(Ident, SchemaOverride)>,
    pub unroll: Option<TokenStream>,
    pub bound: Option<Vec<WherePredicate>>,
    pub resource: Option<Box<Attrs>>,
    /// The limits in `resource(name(...))`.
    pub name: Option<Vec<Marker>>,
    runtime: Option<Path>,
    /// Every key that the user wrote.
    pub keys: Vec<Ident>,
    /// The text of each `validation`, without whitespace.
    rules: Vec<String>,
    /// The keys in `items(...)` or `values(...)`, and the index of that marker in `markers`.
    elements: Option<(usize, Box<Attrs>)>,
}

/// One `Marker` of the runtime.
pub struct Marker {
    /// The key that the user wrote. It is empty for a marker that the derive adds.
    pub key: &'static str,
    pub span: Span,
    pub tokens: TokenStream,
    /// The marker's value, if it is a non-negative integer literal.
    pub number: Option<u32>,
    /// The spans of the nested markers, in the runtime's traversal order.
    pub nested: Vec<Span>,
}

/// The replacement for the schema of the Rust type.
pub enum SchemaOverride {
    With(Box<Type>),
    Opaque,
    JsonSchema,
}

/// The context for parsing the attributes of one item.
#[derive(Clone, Copy)]
pub struct ParseContext<'a> {
    /// The identifier that replaces `Self`, which a static cannot reference. `None` for a generic
    /// type.
    pub self_type: Option<&'a Ident>,
    pub errors: &'a Errors,
}

impl<'a> ParseContext<'a> {
    pub fn from_input(input: &'a DeriveInput, errors: &'a Errors) -> ParseContext<'a> {
        ParseContext { self_type: (!is_generic(&input.generics)).then_some(&input.ident), errors }
    }

    fn replace_self(&self, tokens: TokenStream) -> TokenStream {
        crate::tokens::replace_idents(tokens, &|ident, _| {
            let name = self.self_type.filter(|_| ident == "Self")?.unraw().to_string();
            Some(Ident::new(&name, ident.span()))
        })
    }
}

impl Attrs {
    pub fn from_type(input: &DeriveInput, errors: &Errors) -> Attrs {
        Attrs::parse(&input.attrs, Position::Type, ParseContext::from_input(input, errors))
    }

    pub fn parse(attributes: &[Attribute], position: Position, context: ParseContext) -> Attrs {
        let mut attrs = Attrs::default();
        for attribute in
            attributes.iter().filter(|attribute| attribute.path().is_ident("structural"))
        {
            if let Some(list) = context.errors.collect_error(attribute.meta.require_list()) {
                attrs.parse_list(context.replace_self(list.tokens.clone()), position, context);
            }
        }
        attrs
    }

    /// Returns the identifier of `key`, if the user wrote it.
    pub fn find_key(&self, key: &Key) -> Option<&Ident> {
        self.keys.iter().find(|ident| *ident == key.name)
    }

    fn has_key(&self, name: &str) -> bool {
        self.keys.iter().any(|ident| ident == name)
    }

    pub fn get_runtime_path(&self) -> TokenStream {
        self.runtime.as_ref().map_or_else(|| quote!(::structural_schema), |path| quote!(#path))
    }

    fn parse_list(&mut self, tokens: TokenStream, position: Position, context: ParseContext) {
        let entries = |input: ParseStream| {
            while !input.is_empty() {
                let entry = self.parse_entry(input, position, context).and_then(|()| {
                    match input.is_empty() || input.peek(Token![,]) {
                        true => Ok(()),
                        false => Err(input.error("expected `,`")),
                    }
                });
                if context.errors.collect_error(entry).is_none() {
                    skip_to_next_key(input)?;
                }
                input.parse::<Option<Token![,]>>()?;
            }
            Ok(())
        };
        context.errors.collect_error(entries.parse2(tokens));
    }

    fn parse_entry(
        &mut self,
        input: ParseStream,
        position: Position,
        context: ParseContext,
    ) -> syn::Result<()> {
        let ident = input.call(Ident::parse_any)?;
        let key = find_key_definition(&ident, position)?;
        if !key.is_repeatable() && self.find_key(key).is_some() {
            return Err(syn::Error::new(
                ident.span(),
                format!("`{ident}` is given twice. Remove one"),
            ));
        }
        let is_assigned = input.parse::<Option<Token![=]>>()?.is_some();
        let is_list = !is_assigned && input.peek(syn::token::Paren);
        if !key.syntax.accepts_syntax(is_assigned, is_list) {
            return Err(syn::Error::new(
                ident.span(),
                format!("write `{ident}` as `{}`", key.format_usage()),
            ));
        }
        if key.name == keys::IMMUTABLE.name && is_assigned && !input.peek(syn::LitBool) {
            return Err(input.error("write a message as `immutable(message = \"...\")`"));
        }
        if key.syntax.is_flag() && is_assigned && !input.parse::<syn::LitBool>()?.value {
            return Ok(());
        }
        self.keys.push(ident.clone());
        let list = || match is_list {
            true => input.parse::<proc_macro2::Group>().map(|group| group.stream()),
            false => Ok(TokenStream::new()),
        };
        let nested = |position| {
            let mut attrs = Attrs::default();
            attrs.parse_list(list()?, position, context);
            syn::Result::Ok(attrs)
        };
        match key.syntax {
            Syntax::Switch => {}
            Syntax::Opaque => self.set_override(ident, SchemaOverride::Opaque)?,
            Syntax::FromJsonSchema => self.set_override(ident, SchemaOverride::JsonSchema)?,
            Syntax::With => self.set_override(
                ident,
                SchemaOverride::With(Box::new(parse_optionally_quoted(input, Type::parse)?)),
            )?,
            Syntax::Crate => {
                self.runtime = Some(parse_optionally_quoted(input, Path::parse_mod_style)?)
            }
            Syntax::Bound => {
                self.bound = Some(
                    input
                        .parse::<LitStr>()?
                        .parse_with(Punctuated::<_, Token![,]>::parse_terminated)?
                        .into_iter()
                        .collect(),
                )
            }
            Syntax::Unroll => self.unroll = Some(values::expand_cast(&input.parse()?, "u32")),
            Syntax::Resource => self.resource = Some(Box::new(nested(Position::Resource)?)),
            Syntax::Name => self.name = Some(nested(Position::Name)?.markers),
            Syntax::Nested(_) => {
                let elements = nested(Position::Nested)?;
                self.markers.push(Marker::from_elements(key, ident.span(), &elements));
                self.elements = Some((self.markers.len() - 1, Box::new(elements)));
            }
            Syntax::Marker(form) => {
                let value = match (is_assigned && !key.syntax.is_flag(), is_list) {
                    (true, _) => values::KeyValue::Value(values::parse_value(form, input)?),
                    (_, true) => {
                        let group = input.parse::<proc_macro2::Group>()?;
                        values::KeyValue::List(syn::parse2::<Meta>(quote!(#ident #group))?)
                    }
                    _ => values::KeyValue::Nothing,
                };
                if let (Position::Variant, values::KeyValue::Value(text)) = (position, &value)
                    && key.name == keys::DESCRIPTION.name
                    && let Some(text) = as_string_literal(text)
                {
                    self.variant_docs = Some(Docs::from_text(&text));
                    return Ok(());
                }
                if key.name == keys::VALIDATION.name {
                    self.rules.extend(value.find_rule().as_ref().map(foreign::normalize_rule));
                }
                let is_generic = context.self_type.is_none();
                let marker =
                    Marker::new(ident.span(), values::expand_marker(form, &value, is_generic)?);
                self.markers.push(Marker { key: key.name, number: value.as_u32(), ..marker });
            }
        }
        Ok(())
    }

    /// Calls `update` on the keys in `items(...)` or `values(...)`. Adds `items(...)` at `span` if
    /// there is neither.
    fn update_elements(&mut self, span: Span, update: impl FnOnce(&mut Attrs)) {
        let (index, elements) = self.elements.get_or_insert_with(|| {
            self.markers.push(Marker::from_elements(&keys::ITEMS, span, &Attrs::default()));
            (self.markers.len() - 1, Box::default())
        });
        update(elements);
        let marker = &mut self.markers[*index];
        let key = if marker.key == keys::ITEMS.name { &keys::ITEMS } else { &keys::VALUES };
        *marker = Marker::from_elements(key, marker.span, elements);
    }

    fn set_override(&mut self, key: Ident, schema_override: SchemaOverride) -> syn::Result<()> {
        if let Some((earlier, _)) = &self.schema_override {
            return Err(syn::Error::new(
                key.span(),
                format!(
                    "`{key}` and `{earlier}` both replace the schema of the Rust type. Keep one"
                ),
            ));
        }
        self.schema_override = Some((key, schema_override));
        Ok(())
    }
}

impl Marker {
    pub fn new(span: Span, tokens: TokenStream) -> Marker {
        Marker { key: "", span, tokens, number: None, nested: Vec::new() }
    }

    /// Creates the marker for `key`, which is `items` or `values`, from the markers of `elements`.
    fn from_elements(key: &Key, span: Span, elements: &Attrs) -> Marker {
        let Syntax::Nested(variant) = key.syntax else {
            unreachable!("`key` must be `items` or `values`")
        };
        let variant = Ident::new(variant, Span::call_site());
        let tokens = elements.markers.iter().map(|marker| &marker.tokens);
        Marker {
            key: key.name,
            nested: Marker::collect_spans(&elements.markers),
            ..Marker::new(span, quote!(__s::Marker::#variant(&[#(#tokens),*])))
        }
    }

    /// Creates the marker that limits the length of the value that is nested `depth` lists or maps
    /// deep in `ty`. The unit depends on the JSON type of that value.
    fn from_length(
        span: Span,
        is_upper: bool,
        limit: &Expr,
        ty: &Type,
        depth: u16,
    ) -> syn::Result<Marker> {
        let (key, limit_name) =
            if is_upper { ("max_size", quote!(MAX)) } else { ("min_size", quote!(MIN)) };
        let length = values::expand_length(limit)?;
        let tokens = quote!(__s::Marker::Count(__s::LengthOf::<#ty, #depth>::#limit_name, #length));
        let number = values::KeyValue::Value(limit.clone()).as_u32();
        Ok(Marker { key, number, ..Marker::new(span, tokens) })
    }

    pub fn collect_spans(markers: &[Marker]) -> Vec<Span> {
        markers
            .iter()
            .flat_map(|marker| std::iter::once(marker.span).chain(marker.nested.iter().copied()))
            .collect()
    }
}

fn find_key_definition(ident: &Ident, position: Position) -> syn::Result<&'static Key> {
    let name = ident.to_string();
    match KEYS.iter().find(|key| key.name == name) {
        Some(key) if key.positions.contains(&position) => Ok(key),
        Some(key) => {
            let allowed_positions: Vec<&str> =
                key.positions.iter().map(|position| position.describe_position()).collect();
            let message = format!(
                "`{name}` does not go {}. Put it {}",
                position.describe_position(),
                allowed_positions.join(", or ")
            );
            Err(syn::Error::new(ident.span(), message))
        }
        None => {
            let known_keys: Vec<&str> = KEYS
                .iter()
                .filter(|key| key.positions.contains(&position))
                .map(|key| key.name)
                .collect();
            Err(darling::Error::unknown_field_with_alts(&name, &known_keys).with_span(ident).into())
        }
    }
}

/// Advances `input` to the next key after a parse error. A comma in `Map<K, V>` does not end a
/// value.
fn skip_to_next_key(input: ParseStream) -> syn::Result<()> {
    let is_at_key = |lookahead: ParseStream| {
        lookahead.parse::<Token![,]>().is_ok()
            && lookahead.call(Ident::parse_any).is_ok()
            && (lookahead.is_empty()
                || lookahead.peek(Token![,])
                || lookahead.peek(Token![=])
                || lookahead.peek(syn::token::Paren))
    };
    while !input.is_empty() && !is_at_key(&input.fork()) {
        input.parse::<TokenTree>()?;
    }
    Ok(())
}

/// Runs `parser` on `input`, or on the content of a string literal, the form that serde and
/// schemars use for types and paths.
fn parse_optionally_quoted<T>(
    input: ParseStream,
    parser: fn(ParseStream) -> syn::Result<T>,
) -> syn::Result<T> {
    if input.peek(LitStr) { input.parse::<LitStr>()?.parse_with(parser) } else { parser(input) }
}
