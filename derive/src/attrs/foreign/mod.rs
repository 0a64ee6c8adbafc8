//! The attributes of schemars, kube, validator and garde that those crates put into a schema. Each
//! is translated to a key of `#[structural(...)]`, and so becomes the same marker.

mod extend;
mod kube_values;
mod table;

use super::keys::{self, Position};
use super::{Attrs, Marker, ParseContext, SchemaOverride};
use crate::tokens::split_at_commas;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Attribute, DeriveInput, Expr, Type};

/// The type, variant or field that the attributes are on.
pub struct AttributeOwner<'a> {
    pub attributes: &'a [Attribute],
    pub position: Position,
    /// `Type.field` or `Type::Variant`.
    pub label: String,
    /// The Rust type of a field.
    pub field_type: Option<&'a Type>,
    /// The name that serde writes for a field or a variant.
    pub serialized_name: Option<&'a str>,
}

impl AttributeOwner<'_> {
    pub fn from_type(input: &DeriveInput, position: Position) -> AttributeOwner<'_> {
        let (attributes, label) = (&input.attrs, input.ident.unraw().to_string());
        AttributeOwner { attributes, position, label, field_type: None, serialized_name: None }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum AttributeNamespace {
    Schemars,
    XKube,
    Kube,
    Validate,
    Garde,
}

impl AttributeNamespace {
    const HELPERS: [AttributeNamespace; 4] = [
        AttributeNamespace::Schemars,
        AttributeNamespace::XKube,
        AttributeNamespace::Validate,
        AttributeNamespace::Garde,
    ];

    fn name(self) -> &'static str {
        match self {
            AttributeNamespace::Schemars => "schemars",
            AttributeNamespace::XKube => "x_kube",
            AttributeNamespace::Kube => "kube",
            AttributeNamespace::Validate => "validate",
            AttributeNamespace::Garde => "garde",
        }
    }
}

/// One comma-separated part of an attribute: `key`, `key = value` or `get_key(...)`.
struct ForeignEntry(Vec<TokenTree>);

impl ForeignEntry {
    fn parse_list(tokens: TokenStream) -> impl Iterator<Item = ForeignEntry> {
        split_at_commas(tokens).into_iter().map(ForeignEntry)
    }

    fn parse_attributes(
        attributes: &[Attribute],
        name: &str,
    ) -> impl Iterator<Item = ForeignEntry> {
        let matching = attributes.iter().filter(move |attribute| attribute.path().is_ident(name));
        let lists = matching.filter_map(|attribute| attribute.meta.require_list().ok());
        lists.flat_map(|list| ForeignEntry::parse_list(list.tokens.clone()))
    }

    fn get_key(&self) -> String {
        self.0[0].to_string()
    }

    fn span(&self) -> Span {
        self.0[0].span()
    }

    fn to_tokens(&self) -> TokenStream {
        self.0.iter().cloned().collect()
    }

    fn list_arguments(&self) -> Vec<ForeignEntry> {
        match &self.0[..] {
            [_, TokenTree::Group(group)] => ForeignEntry::parse_list(group.stream()).collect(),
            _ => Vec::new(),
        }
    }

    /// Returns the tokens after `key =`, or after `key:` in a JSON object.
    fn get_value(&self) -> Option<TokenStream> {
        match &self.0[..] {
            [_, TokenTree::Punct(separator), value @ ..]
                if separator.as_char() == '=' || matches!(self.0[0], TokenTree::Literal(_)) =>
            {
                Some(value.iter().cloned().collect())
            }
            _ => None,
        }
    }
}

/// The `#[structural(...)]` equivalent of a foreign attribute.
enum Translation {
    /// A key, with the tokens that follow it.
    Key(&'static str, TokenStream),
    /// `length(min)` or `length(max)`, whose unit depends on the type of the value.
    Length { is_upper: bool, limit: TokenStream },
    /// A `pattern` that is a `String` expression, evaluated when the schema is built.
    ComputedPattern(TokenStream),
    /// The `pattern` of an IP address.
    IpPattern,
    /// A CEL rule, and the other keys of `validation(...)`.
    Rule { rule: Box<Expr>, options: TokenStream },
    /// Attributes for the items of a list.
    Inner(Vec<ForeignAttribute>),
    /// An attribute with no exact equivalent. It is an error, unless one of `counterparts` is
    /// given.
    Unsupported { advice: String, counterparts: &'static [&'static str] },
}

const OVERRIDE_KEYS: &[&str] = &["with", "opaque", "from_json_schema"];

/// Groups of keys. An explicit key overrides a foreign attribute that translates to any key of its
/// group.
const EQUIVALENT_KEYS: &[&[&str]] = &[
    OVERRIDE_KEYS,
    &["minimum", "exclusive_minimum"],
    &["maximum", "exclusive_maximum"],
    &["list_type", "list_map_keys", "map_type"],
    &["default", "no_default"],
];
const MIN_COUNT_KEYS: &[&str] = &["min_length", "min_items", "min_properties"];
const MAX_COUNT_KEYS: &[&str] = &["max_length", "max_items", "max_properties"];

impl Translation {
    fn from_value(key: &'static str, value: impl ToTokens) -> Translation {
        Translation::Key(key, quote!(= #value))
    }

    fn from_advice(advice: impl Into<String>) -> Translation {
        Translation::Unsupported { advice: advice.into(), counterparts: &[] }
    }

    /// Whether a key in `explicit_attrs`, the user's `#[structural(...)]`, overrides this
    /// translation.
    fn is_replaced_by(&self, explicit_attrs: &Attrs) -> bool {
        let has_any = |names: &[&str]| names.iter().any(|name| explicit_attrs.has_key(name));
        match self {
            Translation::Key("preserve_unknown_fields", _) => {
                has_any(&["preserve_unknown_fields", "opaque"])
            }
            Translation::Key(key, _) => {
                let group = EQUIVALENT_KEYS.iter().find(|group| group.contains(key));
                has_any(group.copied().unwrap_or(&[key]))
            }
            Translation::Length { is_upper: true, .. } => has_any(MAX_COUNT_KEYS),
            Translation::Length { .. } => has_any(MIN_COUNT_KEYS),
            Translation::ComputedPattern(_) => has_any(&["pattern"]),
            Translation::IpPattern => has_any(&["pattern", "format", "with"]),
            Translation::Rule { rule, .. } => {
                let text = normalize_rule(rule);
                explicit_attrs.rules.contains(&text)
                    || explicit_attrs.has_key(keys::IMMUTABLE.name)
                        && matches!(&*text, "self==oldSelf" | "oldSelf==self")
            }
            Translation::Inner(_) => false,
            Translation::Unsupported { counterparts, .. } => has_any(counterparts),
        }
    }
}

/// Returns the text of `rule`, or the name of its constant, without whitespace.
pub(super) fn normalize_rule(rule: &Expr) -> String {
    let text = crate::docs::as_string_literal(rule);
    text.unwrap_or_else(|| rule.to_token_stream().to_string()).split_whitespace().collect()
}

struct ForeignAttribute {
    source: AttributeNamespace,
    key: String,
    span: Span,
    translation: Translation,
}

impl ForeignAttribute {
    fn from_entry(
        source: AttributeNamespace,
        entry: &ForeignEntry,
        owner: &AttributeOwner,
    ) -> Vec<ForeignAttribute> {
        let create_attribute = |translation| ForeignAttribute {
            source,
            key: entry.get_key(),
            span: entry.span(),
            translation,
        };
        table::translate_entry(source, entry, owner).into_iter().map(create_attribute).collect()
    }
}

/// The value that foreign attributes apply to.
#[derive(Clone, Copy)]
struct AttributeTarget<'a> {
    owner: &'a AttributeOwner<'a>,
    /// The type that provides the field's schema, if that schema is available in const evaluation.
    schema_type: Option<&'a Type>,
    /// The number of `inner(...)` around the attributes.
    depth: u16,
}

impl Attrs {
    /// Adds the foreign attributes of `owner`, except those that a key in `self` replaces.
    pub fn add_foreign(&mut self, owner: &AttributeOwner, context: ParseContext) {
        let is_from_json_schema =
            matches!(self.schema_override, Some((_, SchemaOverride::JsonSchema)));
        // A type's `JsonSchema` impl has applied the type's attributes already.
        if self.has_key(keys::IGNORE_FOREIGN.name)
            || is_from_json_schema && owner.position == Position::Type
        {
            return;
        }
        let mut attributes = Vec::new();
        for source in AttributeNamespace::HELPERS {
            for entry in ForeignEntry::parse_attributes(owner.attributes, source.name()) {
                attributes.extend(ForeignAttribute::from_entry(source, &entry, owner));
            }
        }
        if attributes.is_empty() {
            return;
        }
        attributes.retain(|attribute| !attribute.translation.is_replaced_by(self));
        // Applies `with` first, because it determines the type that `length` applies to.
        for attribute in attributes.extract_if(.., |attribute| {
            matches!(attribute.translation, Translation::Key("with", _))
        }) {
            self.apply_foreign(
                attribute,
                AttributeTarget { owner, schema_type: None, depth: 0 },
                context,
            );
        }
        let schema_type = match &self.schema_override {
            Some((_, SchemaOverride::With(ty))) => Some((**ty).clone()),
            Some(_) => None,
            None => owner.field_type.cloned(),
        };
        let target = AttributeTarget { owner, schema_type: schema_type.as_ref(), depth: 0 };
        attributes.into_iter().for_each(|attribute| self.apply_foreign(attribute, target, context));
    }

    /// Adds the rules in `#[kube(validation = ...)]` to the keys of `resource(...)`. kube omits
    /// them under `schema = "manual"`.
    pub fn add_kube_rules(&mut self, owner: &AttributeOwner, context: ParseContext) {
        let entries =
            ForeignEntry::parse_attributes(owner.attributes, AttributeNamespace::Kube.name());
        let mut rules: Vec<_> = entries
            .flat_map(|entry| ForeignAttribute::from_entry(AttributeNamespace::Kube, &entry, owner))
            .collect();
        rules.retain(|rule| !rule.translation.is_replaced_by(self));
        let target = AttributeTarget { owner, schema_type: None, depth: 0 };
        rules.into_iter().for_each(|rule| self.apply_foreign(rule, target, context));
    }

    fn apply_foreign(
        &mut self,
        attribute: ForeignAttribute,
        target: AttributeTarget,
        context: ParseContext,
    ) {
        let ForeignAttribute { source, key, span, translation } = attribute;
        let position = if target.depth == 0 { target.owner.position } else { Position::Nested };
        let mut add_key = |name, rest: TokenStream| {
            let name = Ident::new(name, span);
            self.parse_list(context.replace_self(quote!(#name #rest)), position, context);
        };
        let report_error = |advice: &str| {
            let attribute_label =
                format!("`#[{}({key})]` on `{}`", source.name(), target.owner.label);
            context
                .errors
                .add(span, format!("{attribute_label} has no exact equivalent. {advice}"));
        };
        match translation {
            Translation::Key(name, rest) => add_key(name, rest),
            Translation::Rule { rule, options } => {
                add_key("validation", quote!((rule = #rule, #options)))
            }
            Translation::Length { is_upper, limit } => match target.schema_type {
                Some(ty) => self.markers.extend(context.errors.collect_error(
                    syn::parse2(context.replace_self(limit)).and_then(|limit| {
                        Marker::from_length(span, is_upper, &limit, ty, target.depth)
                    }),
                )),
                None => report_error(
                    "The type of the value is unknown here. In `#[structural(...)]`, write \
                     `min_length` or `max_length` for a string, and `min_items` or `max_items` for \
                     a list",
                ),
            },
            Translation::ComputedPattern(pattern) => {
                let pattern = super::values::expand_computed(context.replace_self(pattern));
                self.markers.push(Marker::new(span, quote!(__s::Marker::ComputedPattern(#pattern))))
            }
            Translation::IpPattern => {
                self.markers.push(Marker::new(span, quote!(__s::Marker::Pattern(__s::IP_PATTERN))))
            }
            Translation::Inner(mut attributes) => self.update_elements(span, |elements| {
                attributes.retain(|attribute| !attribute.translation.is_replaced_by(elements));
                for attribute in attributes {
                    let target = AttributeTarget { depth: target.depth + 1, ..target };
                    elements.apply_foreign(attribute, target, context);
                }
            }),
            Translation::Unsupported { advice, .. } => report_error(&advice),
        }
    }
}
