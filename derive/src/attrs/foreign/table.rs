//! Maps each foreign key to its translation. schemars does not emit the unlisted keys into a CRD
//! either.

use super::AttributeNamespace::{Garde, Kube, Schemars, Validate, XKube};
use super::{
    AttributeNamespace, AttributeOwner, ForeignAttribute, ForeignEntry, OVERRIDE_KEYS, Translation,
    extend, kube_values,
};
use crate::attrs::Position;
use crate::docs::{as_literal, as_string_literal};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, LitStr};

/// serde's keys, which `#[schemars(...)]` can override.
const SERDE_KEYS: [&str; 17] = [
    "rename",
    "rename_all",
    "rename_all_fields",
    "deny_unknown_fields",
    "tag",
    "content",
    "untagged",
    "default",
    "skip",
    "skip_serializing",
    "skip_serializing_if",
    "skip_deserializing",
    "flatten",
    "transparent",
    "into",
    "from",
    "try_from",
];

const OR_IGNORE: &str =
    "If the attribute is not meant for the CRD, add `#[structural(ignore_foreign)]`";

pub(super) fn translate_entry(
    source: AttributeNamespace,
    entry: &ForeignEntry,
    owner: &AttributeOwner,
) -> Vec<Translation> {
    let (arguments, value) = (entry.list_arguments(), entry.get_value().unwrap_or_default());
    let translation = match (source, entry.get_key().as_str()) {
        (XKube | Kube, "validation") => kube_values::translate_rule(value),
        (XKube, "merge_strategy") => kube_values::translate_merge_strategy(value),
        (XKube | Kube, _) => return Vec::new(),

        (_, "length") => {
            let translate = |is_upper, limit| Translation::Length { is_upper, limit };
            return translate_limits(&arguments, translate);
        }
        (_, "range") => {
            return translate_limits(&arguments, |is_upper, limit| {
                Translation::from_value(if is_upper { "maximum" } else { "minimum" }, limit)
            });
        }
        (Validate, "regex") => {
            let regex = unquote(find_operand(&arguments, "path"));
            Translation::ComputedPattern(quote!((#regex).to_string()))
        }
        (_, "regex" | "pattern") => translate_pattern(source, find_operand(&arguments, "pattern")),
        (_, "contains") => {
            let substring = find_operand(&arguments, "pattern");
            Translation::ComputedPattern(quote!(__s::escape_pattern(&(#substring).to_string())))
        }
        (_, format @ ("email" | "ipv4" | "ipv6")) => Translation::from_value("format", format),
        (_, "url") => Translation::from_value("format", "uri"),
        (_, "ip") => Translation::IpPattern,
        (_, "required") => Translation::from_advice(format!(
            "A field is required if serde requires it, so remove the `Option` and `required`. \
             {OR_IGNORE}"
        )),
        (Schemars | Garde, "inner") => {
            let translate = |argument| ForeignAttribute::from_entry(source, argument, owner);
            match arguments.iter().flat_map(translate).collect::<Vec<_>>() {
                attributes if attributes.is_empty() => return Vec::new(),
                attributes => Translation::Inner(attributes),
            }
        }
        (Validate | Garde, _) => return Vec::new(),

        (_, "title") => Translation::from_value("title", value),
        (_, "description") => Translation::from_value("description", value),
        (_, "example") if is_first_example(entry, owner) => {
            Translation::from_value("example", value)
        }
        (_, "with") => Translation::from_value("with", value),
        (_, "extend") => return arguments.iter().flat_map(extend::translate_keyword).collect(),
        (_, "schema_with") => Translation::Unsupported {
            advice: "If the function keeps the value free-form, replace the attribute with \
                     `#[structural(opaque)]`, or for an object with \
                     `#[structural(with = BTreeMap<String, serde_json::Value>)]`. To give the \
                     value the full schema of its Rust type, which prunes other keys from stored \
                     objects, remove the attribute"
                .to_owned(),
            counterparts: OVERRIDE_KEYS,
        },
        (_, "transform") => Translation::from_advice(format!(
            "Remove it, and state the limits that it adds in `#[structural(...)]`. {OR_IGNORE}"
        )),
        (_, key) if !SERDE_KEYS.contains(&key) || agrees_with_serde(entry, owner) => {
            return Vec::new();
        }
        (_, "default") if let Some(ty) = owner.field_type => match unquote(value) {
            function if function.is_empty() => Translation::from_value(
                "default",
                quote!(<#ty as ::core::default::Default>::default()),
            ),
            function => Translation::from_value("default", quote!(#function())),
        },
        (_, "skip") => Translation::from_advice(
            "serde reads and writes this value, so the API server must keep it. To omit it from \
             both the JSON and the CRD, write `#[serde(skip)]`. To store it, remove \
             `#[schemars(skip)]`; with a flattened map, the API server then accepts and stores \
             every unknown key of that object",
        ),
        _ => Translation::from_advice(format!(
            "The schema follows serde. Write `#[serde({})]` if the JSON should change, and \
             otherwise remove the attribute. {OR_IGNORE}",
            entry.to_tokens()
        )),
    };
    vec![translation]
}

/// Translates the `min`, `max` and `equal` in `arguments`. The first parameter of `translate` is
/// true for an upper limit.
fn translate_limits(
    arguments: &[ForeignEntry],
    translate: impl Fn(bool, TokenStream) -> Translation,
) -> Vec<Translation> {
    let mut translations = Vec::new();
    for argument in arguments {
        let directions: &[bool] = match argument.get_key().as_str() {
            "min" => &[false],
            "max" => &[true],
            "equal" => &[false, true],
            _ => &[],
        };
        let limit = unquote(argument.get_value().unwrap_or_default());
        translations.extend(directions.iter().map(|is_upper| translate(*is_upper, limit.clone())));
    }
    translations
}

/// Translates `pattern` to a constant pattern if possible, and otherwise to a computed one.
/// schemars accepts any `Display` expression as `pattern`, and garde a literal or a static `Regex`.
fn translate_pattern(source: AttributeNamespace, pattern: TokenStream) -> Translation {
    match syn::parse2::<Expr>(pattern.clone()) {
        Ok(Expr::Path(_) | Expr::Macro(_)) if source == Schemars => {
            Translation::from_value("pattern", pattern)
        }
        Ok(expression) if as_literal(&expression).is_some() => {
            Translation::from_value("pattern", pattern)
        }
        _ => Translation::ComputedPattern(quote!((#pattern).to_string())),
    }
}

/// Returns the value of the argument `key`, or else the first of `arguments`.
fn find_operand(arguments: &[ForeignEntry], key: &str) -> TokenStream {
    let named = arguments.iter().filter(|argument| argument.get_key() == key);
    let value = named.filter_map(ForeignEntry::get_value).next();
    value.or_else(|| arguments.first().map(ForeignEntry::to_tokens)).unwrap_or_default()
}

/// If `tokens` is a string literal, parses its content as an expression, as schemars does for a
/// number or a path.
fn unquote(tokens: TokenStream) -> TokenStream {
    let expression = syn::parse2::<LitStr>(tokens.clone()).and_then(|text| text.parse::<Expr>());
    expression.map_or(tokens, ToTokens::into_token_stream)
}

/// Whether `entry` is the first `example` of `owner`. A CRD allows one `example` per node, and kube
/// keeps the first.
fn is_first_example(entry: &ForeignEntry, owner: &AttributeOwner) -> bool {
    ForeignEntry::parse_attributes(owner.attributes, Schemars.name())
        .find(|other| other.get_key() == "example")
        .is_some_and(|first| first.to_tokens().to_string() == entry.to_tokens().to_string())
}

fn agrees_with_serde(entry: &ForeignEntry, owner: &AttributeOwner) -> bool {
    let text = entry.to_tokens().to_string();
    let name = entry.get_value().and_then(|value| as_string_literal(&syn::parse2(value).ok()?));
    // The name of a type is not part of a CRD.
    entry.get_key() == "rename"
        && (owner.position == Position::Type || name.as_deref() == owner.serialized_name)
        || ForeignEntry::parse_attributes(owner.attributes, "serde")
            .any(|other| other.to_tokens().to_string() == text)
}
