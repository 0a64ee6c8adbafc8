//! Translates the expressions that kube accepts for a rule and for a merge strategy. They are
//! parsed but never evaluated, so kube's types need not be in scope.

use super::Translation;
use crate::docs::as_literal;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Expr, Token};

pub(super) fn translate_rule(value: TokenStream) -> Translation {
    let rule = syn::parse2(value).ok().and_then(|expression| parse_rule(&expression));
    rule.map_or_else(create_unsupported_rule, |(rule, options)| Translation::Rule {
        rule: Box::new(rule),
        options,
    })
}

pub(super) fn create_unsupported_rule() -> Translation {
    Translation::Unsupported {
        advice: "A rule and its message must be string literals or constants. Replace it with \
                 `validation(rule = \"...\", message = \"...\")` in `#[structural(...)]`, or for \
                 the root in `#[structural(resource(...))]`"
            .to_owned(),
        counterparts: &[
            "validation",
            "immutable",
            "exactly_one_of",
            "at_most_one_of",
            "at_least_one_of",
        ],
    }
}

/// Parses `expression` into the rule's text and the other keys of `validation(...)`.
fn parse_rule(expression: &Expr) -> Option<(Expr, TokenStream)> {
    match strip_conversions(expression) {
        Expr::Tuple(pair) if pair.elems.len() == 2 => {
            let message = parse_text(&pair.elems[1])?;
            Some((parse_text(&pair.elems[0])?, quote!(message = #message,)))
        }
        Expr::MethodCall(call) => {
            let (rule, options) = parse_rule(&call.receiver)?;
            let argument = strip_conversions(call.args.first()?);
            let (key, value) = match (call.method.to_string().as_str(), split_call(argument)) {
                ("message", Some((variant, text))) if variant == "Expression" => {
                    (quote!(message_expression), parse_text(text)?.into_token_stream())
                }
                ("message", Some((variant, text))) if variant == "Message" => {
                    (quote!(message), parse_text(text)?.into_token_stream())
                }
                ("message" | "field_path" | "optional_old_self", _) => {
                    (call.method.to_token_stream(), parse_text(argument)?.into_token_stream())
                }
                ("reason", _) => (quote!(reason), get_last_segment(argument)?.into_token_stream()),
                _ => return None,
            };
            Some((rule, quote!(#options #key = #value,)))
        }
        other => match split_call(other) {
            Some((function, text)) if function == "new" => parse_rule(text),
            _ => Some((parse_text(other)?, TokenStream::new())),
        },
    }
}

/// Returns `expression` without its conversions, if it is a constant expression.
pub(super) fn parse_text(expression: &Expr) -> Option<Expr> {
    let is_constant = match strip_conversions(expression) {
        Expr::Macro(call) => !call.mac.path.is_ident("format"),
        other => matches!(other, Expr::Path(_)) || as_literal(other).is_some(),
    };
    is_constant.then(|| strip_conversions(expression).clone())
}

pub(super) fn translate_merge_strategy(value: TokenStream) -> Translation {
    let strategy = syn::parse2(value).ok().and_then(|expression| parse_merge_strategy(&expression));
    strategy.unwrap_or_else(|| Translation::Unsupported {
        advice: "Only a strategy that is written in the attribute can be read. Replace it with \
                 `list_type`, `list_map_keys` or `map_type` in `#[structural(...)]`"
            .to_owned(),
        counterparts: &["list_type", "list_map_keys", "map_type"],
    })
}

fn parse_merge_strategy(expression: &Expr) -> Option<Translation> {
    let expression = strip_conversions(expression);
    if let Some((variant, argument)) = split_call(expression) {
        return match variant.as_str() {
            "Map" => parse_list_keys(argument),
            "ListType" | "MapType" | "StructType" => parse_merge_strategy(argument),
            _ => None,
        };
    }
    let Expr::Path(path) = expression else { return None };
    let mut segments = path.path.segments.iter().rev().map(|segment| segment.ident.to_string());
    let variant = segments.next()?.to_lowercase();
    match segments.next()?.as_str() {
        "ListMerge" => Some(Translation::from_value("list_type", variant)),
        "MapMerge" | "StructMerge" => Some(Translation::from_value("map_type", variant)),
        _ => None,
    }
}

fn parse_list_keys(list: &Expr) -> Option<Translation> {
    let elements = match strip_conversions(list) {
        Expr::Array(array) => array.elems.clone(),
        Expr::Macro(call) if call.mac.path.is_ident("vec") => {
            Punctuated::<Expr, Token![,]>::parse_terminated.parse2(call.mac.tokens.clone()).ok()?
        }
        _ => return None,
    };
    let keys: Vec<Expr> = elements.iter().map(parse_text).collect::<Option<_>>()?;
    Some(Translation::from_value("list_map_keys", quote!([#(#keys),*])))
}

/// Removes the calls that only change the type, such as `.into()` and `String::from(...)`.
fn strip_conversions(expression: &Expr) -> &Expr {
    const METHODS: [&str; 4] = ["into", "to_string", "to_owned", "to_vec"];
    match expression {
        Expr::Group(group) => strip_conversions(&group.expr),
        Expr::Paren(inner) => strip_conversions(&inner.expr),
        Expr::MethodCall(call) if METHODS.iter().any(|method| call.method == method) => {
            strip_conversions(&call.receiver)
        }
        _ => match split_call(expression) {
            Some((function, argument)) if function == "from" => strip_conversions(argument),
            _ => expression,
        },
    }
}

/// If `expression` is a call with one argument, returns the name of the function or variant, and
/// the argument.
fn split_call(expression: &Expr) -> Option<(String, &Expr)> {
    let Expr::Call(call) = expression else { return None };
    Some((get_last_segment(&call.func)?, call.args.first().filter(|_| call.args.len() == 1)?))
}

fn get_last_segment(expression: &Expr) -> Option<String> {
    let Expr::Path(path) = expression else { return None };
    Some(path.path.segments.last()?.ident.to_string())
}
