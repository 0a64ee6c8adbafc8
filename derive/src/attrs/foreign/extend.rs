//! Translates the keywords in `#[schemars(extend(...))]`, whose values have the syntax of `json!`.

use super::kube_values::{create_unsupported_rule, parse_text, translate_rule};
use super::{ForeignEntry, Translation};
use crate::attrs::keys::{KEYS, Syntax};
use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::quote;
use syn::{Expr, LitBool, LitStr};

/// The `#[structural]` keys that have the name of a schema keyword but a different meaning.
const UNRELATED_KEYS: [&str; 3] = ["items", "values", "name"];

pub(super) fn translate_keyword(entry: &ForeignEntry) -> Vec<Translation> {
    let (Some(keyword), Some(value)) = (parse_keyword(entry), entry.get_value()) else {
        return Vec::new();
    };
    let value = strip_json_macro(value);
    let name = match keyword.strip_prefix("x-kubernetes-") {
        Some(extension) => extension.replace('-', "_"),
        // kube drops other crates' extensions, since a CRD has no field for them.
        None if keyword.starts_with("x-") => return Vec::new(),
        None if keyword == "enum" => "enum_values".to_owned(),
        None => to_snake_case(&keyword),
    };
    if name == "validations" {
        let rules = parse_elements(&value, Delimiter::Bracket);
        return rules.map_or_else(
            || vec![create_unsupported_rule()],
            |rules| rules.iter().map(translate_json_rule).collect(),
        );
    }
    let key = KEYS.iter().find(|key| key.name == name && !UNRELATED_KEYS.contains(&key.name));
    let is_true = || syn::parse2::<LitBool>(value.clone()).is_ok_and(|flag| flag.value);
    vec![match (key, parse_elements(&value, Delimiter::Brace)) {
        (Some(key), _) if key.syntax.is_flag() && is_true() => {
            Translation::Key(key.name, TokenStream::new())
        }
        (Some(key), _) if name == "example" => {
            Translation::from_value(key.name, quote!(__s::json!(#value)))
        }
        (Some(key), Some(members))
            if name == "external_docs"
                && let Some(options) = convert_members(&members) =>
        {
            Translation::Key(key.name, quote!((#options)))
        }
        (Some(key), _) if matches!(key.syntax, Syntax::Marker(_)) && !key.syntax.is_flag() => {
            Translation::from_value(key.name, value)
        }
        _ => Translation::from_advice(format!(
            "The keyword `{keyword}` comes from the Rust type and its serde attributes. Change \
             those, and remove the keyword. If the attribute is not meant for the CRD, add \
             `#[structural(ignore_foreign)]`"
        )),
    }]
}

fn translate_json_rule(element: &ForeignEntry) -> Translation {
    let value = strip_json_macro(element.to_tokens());
    let Some(mut members) = parse_elements(&value, Delimiter::Brace) else {
        return translate_rule(value);
    };
    let is_rule =
        |member: &mut ForeignEntry| parse_keyword(member).is_some_and(|key| key == "rule");
    let rule = members.extract_if(.., is_rule).next().and_then(|member| parse_value(&member));
    match (rule, convert_members(&members)) {
        (Some(rule), Some(options)) => Translation::Rule { rule: Box::new(rule), options },
        _ => create_unsupported_rule(),
    }
}

/// Converts `"fieldPath": value` to `field_path = value,` for each of `members`.
fn convert_members(members: &[ForeignEntry]) -> Option<TokenStream> {
    let convert = |member: &ForeignEntry| {
        let mut key: Ident = syn::parse_str(&to_snake_case(&parse_keyword(member)?)).ok()?;
        key.set_span(member.span());
        let value = parse_value(member)?;
        Some(quote!(#key = #value,))
    };
    members.iter().map(convert).collect()
}

fn parse_keyword(entry: &ForeignEntry) -> Option<String> {
    Some(syn::parse2::<LitStr>(entry.0[0].clone().into()).ok()?.value())
}

fn parse_value(member: &ForeignEntry) -> Option<Expr> {
    parse_text(&syn::parse2(member.get_value()?).ok()?)
}

/// Parses `value` as the items of a JSON array or the members of a JSON object, depending on
/// `delimiter`.
fn parse_elements(value: &TokenStream, delimiter: Delimiter) -> Option<Vec<ForeignEntry>> {
    match syn::parse2(value.clone()) {
        Ok(TokenTree::Group(group)) if group.delimiter() == delimiter => {
            Some(ForeignEntry::parse_list(group.stream()).collect())
        }
        _ => None,
    }
}

fn strip_json_macro(value: TokenStream) -> TokenStream {
    match syn::parse2::<syn::Macro>(value.clone()) {
        Ok(call) if call.path.segments.last().is_some_and(|last| last.ident == "json") => {
            call.tokens
        }
        _ => value,
    }
}

fn to_snake_case(keyword: &str) -> String {
    let convert = |letter: char| {
        letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase())
    };
    keyword.chars().flat_map(convert).collect()
}
