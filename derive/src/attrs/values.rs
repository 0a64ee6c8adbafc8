//! Expands a marker's value to a runtime expression. The runtime validates all values, because the
//! derive cannot evaluate a constant.

use crate::docs::{as_literal, as_string_literal};
use darling::FromMeta;
use darling::util::parse_expr::preserve_str_literal;
use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use std::hash::{DefaultHasher, Hash, Hasher};
use structural_schema_types::pattern_syntax::find_pattern_error;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Expr, Lit, Meta, Token, UnOp};

/// The form of a marker's value. The names are those of the runtime's variants and constants.
#[derive(Clone, Copy)]
pub enum ValueForm {
    Flag(&'static str),
    Text(&'static str),
    Number(&'static str),
    Length(&'static str),
    Bound(&'static str),
    Count(&'static str),
    Presence(&'static str),
    EnumValues,
    /// A list of strings.
    Strings(&'static str),
    Validation,
    Immutable,
    Pattern,
    DefaultValue,
    Example,
    ExternalDocs,
    UpstreamDocs,
}

pub enum KeyValue {
    Nothing,
    Value(Expr),
    List(Meta),
}

impl KeyValue {
    pub fn as_u32(&self) -> Option<u32> {
        let KeyValue::Value(value) = self else { return None };
        if let Lit::Int(integer) = as_literal(value)? { integer.base10_parse().ok() } else { None }
    }

    /// Returns the rule expression, if this is the value of `validation`.
    pub fn find_rule(&self) -> Option<Expr> {
        match self {
            KeyValue::Value(rule) => Some(rule.clone()),
            KeyValue::List(list) => Some(Validation::from_meta(list).ok()?.rule.0),
            KeyValue::Nothing => None,
        }
    }
}

/// Parses the value after `=`. A default may also be a list or an object in the syntax of `json!`.
pub fn parse_value(form: ValueForm, input: ParseStream) -> syn::Result<Expr> {
    let lookahead = input.fork();
    match (form, lookahead.parse()) {
        (ValueForm::DefaultValue, Ok(TokenTree::Group(json)))
            if matches!(json.delimiter(), Delimiter::Brace | Delimiter::Bracket)
                && (lookahead.is_empty() || lookahead.peek(Token![,])) =>
        {
            Ok(Expr::Verbatim(input.parse::<TokenTree>()?.into()))
        }
        _ => input.parse(),
    }
}

/// An expression of type `&'static str`.
struct StringExpr(Expr);

impl FromMeta for StringExpr {
    fn from_meta(meta: &Meta) -> darling::Result<Self> {
        preserve_str_literal(meta).map(StringExpr)
    }
}

#[derive(FromMeta)]
struct Validation {
    rule: StringExpr,
    message: Option<StringExpr>,
    message_expression: Option<StringExpr>,
    reason: Option<StringExpr>,
    field_path: Option<StringExpr>,
    #[darling(default)]
    optional_old_self: bool,
}

#[derive(FromMeta)]
struct Immutable {
    message: StringExpr,
}

#[derive(FromMeta)]
struct ExternalDocs {
    url: StringExpr,
    description: Option<StringExpr>,
}

/// Expands `key_value` to a `Marker` expression. `is_generic` is true if `key_value` may reference
/// a generic parameter.
pub fn expand_marker(
    form: ValueForm,
    key_value: &KeyValue,
    is_generic: bool,
) -> syn::Result<TokenStream> {
    let name = |name| Ident::new(name, Span::call_site());
    let (variant, arguments) = match (form, key_value) {
        (ValueForm::UpstreamDocs, _) => return Ok(quote!(__s::upstream_docs!())),
        (ValueForm::Flag(variant), _) => {
            let variant = name(variant);
            return Ok(quote!(__s::Marker::#variant));
        }
        (ValueForm::Validation, KeyValue::List(list)) => (
            "Validation",
            expand_rule(
                &Validation::from_meta(list).map_err(|error| add_missing_spans(error, list))?,
            ),
        ),
        (ValueForm::Immutable, KeyValue::List(list)) => {
            let message = expand_constant(
                &Immutable::from_meta(list)
                    .map_err(|error| add_missing_spans(error, list))?
                    .message
                    .0,
            );
            ("Immutable", quote!(__s::Some(#message)))
        }
        (ValueForm::Immutable, _) => ("Immutable", quote!(__s::None)),
        (ValueForm::ExternalDocs, KeyValue::List(list)) => (
            "ExternalDocs",
            expand_external_docs(
                &ExternalDocs::from_meta(list).map_err(|error| add_missing_spans(error, list))?,
            ),
        ),
        (_, KeyValue::Nothing | KeyValue::List(_)) => {
            unreachable!("`Syntax::accepts_syntax` allows only a value")
        }
        (ValueForm::Validation, KeyValue::Value(value)) => {
            let (message, message_expression, reason, field_path) = Default::default();
            let validation = Validation {
                rule: StringExpr(value.clone()),
                message,
                message_expression,
                reason,
                field_path,
                optional_old_self: false,
            };
            ("Validation", expand_rule(&validation))
        }
        (ValueForm::ExternalDocs, KeyValue::Value(url)) => (
            "ExternalDocs",
            expand_external_docs(&ExternalDocs { url: StringExpr(url.clone()), description: None }),
        ),
        (ValueForm::Text(variant), KeyValue::Value(value)) => (variant, expand_constant(value)),
        (ValueForm::Pattern, KeyValue::Value(value)) => {
            ("Pattern", expand_pattern(value, is_generic)?)
        }
        (ValueForm::DefaultValue, KeyValue::Value(value)) => ("Default", expand_default(value)?),
        (ValueForm::Number(variant), KeyValue::Value(value)) => (variant, expand_number(value)?),
        (ValueForm::Length(variant), KeyValue::Value(value)) => (variant, expand_length(value)?),
        (ValueForm::Bound(bound), KeyValue::Value(value)) => {
            let (bound, number) = (name(bound), expand_number(value)?);
            ("Bound", quote!(__s::Bound::#bound, #number))
        }
        (ValueForm::Count(count), KeyValue::Value(value)) => {
            let (count, length) = (name(count), expand_length(value)?);
            ("Count", quote!(__s::Count::#count, #length))
        }
        (ValueForm::Presence(presence), KeyValue::Value(value)) => {
            let (presence, names) = (name(presence), expand_names(value)?);
            ("Presence", quote!(__s::Presence::#presence, #names))
        }
        (ValueForm::Strings(variant), KeyValue::Value(value)) => (variant, expand_names(value)?),
        (ValueForm::EnumValues, KeyValue::Value(Expr::Array(array))) => {
            let members =
                array.elems.iter().map(expand_enum_member).collect::<syn::Result<Vec<_>>>()?;
            ("EnumValues", quote!(&[#(#members),*]))
        }
        (ValueForm::EnumValues, KeyValue::Value(value)) => ("EnumStrings", expand_names(value)?),
        (ValueForm::Example, KeyValue::Value(value)) => {
            ("Example", quote!(|| __s::to_json(&(#value))))
        }
    };
    let variant = name(variant);
    Ok(quote!(__s::Marker::#variant(#arguments)))
}

/// Expands the pattern `value` with its syntax check. A literal is validated in the derive, which
/// is far faster than const evaluation.
fn expand_pattern(value: &Expr, is_generic: bool) -> syn::Result<TokenStream> {
    let checked = quote_spanned!(value.span()=> __s::check_pattern(#value));
    match as_string_literal(value).map(|pattern| find_pattern_error(&pattern)) {
        Some(Some(error)) => {
            Err(syn::Error::new(value.span(), format!("this `pattern` {}", error.describe())))
        }
        Some(None) => Ok(value.to_token_stream()),
        None if is_generic => Ok(quote!(const { #checked })),
        // Unlike a `const` block, an item is evaluated even if nothing uses the type.
        None => Ok(quote!({
            const __PATTERN: &str = #checked;
            __PATTERN
        })),
    }
}

fn expand_default(value: &Expr) -> syn::Result<TokenStream> {
    if matches!(value, Expr::Path(path) if path.path.is_ident("None") || path.path.is_ident("null"))
    {
        return Err(syn::Error::new(
            value.span(),
            "a CRD cannot have a null `default`. Remove it: a missing `Option` is `None` already",
        ));
    }
    if let Some((_, Lit::Str(_) | Lit::Bool(_) | Lit::Int(_) | Lit::Float(_))) =
        split_signed_literal(value)
    {
        let literal = expand_enum_member(value)?;
        return Ok(quote!(&const { __s::ServerDefault::Literal(#literal) }));
    }
    let types = match syn::parse2(value.to_token_stream()) {
        Ok(TokenTree::Group(json)) if json.delimiter() == Delimiter::Brace => quote!(OBJECT),
        Ok(TokenTree::Group(json)) if json.delimiter() == Delimiter::Bracket => quote!(LIST),
        _ => quote!(ALL),
    };
    let computed = expand_computed(quote!(__s::json!(#value)));
    Ok(quote!(&const { __s::ServerDefault::Computed(#computed, __s::JsonTypes::#types) }))
}

/// Expands to a reference to a `Computed` that evaluates `expression`.
pub fn expand_computed(expression: TokenStream) -> TokenStream {
    let mut hasher = DefaultHasher::new();
    expression.to_string().hash(&mut hasher);
    let source_hash = hasher.finish();
    quote!(&const { __s::Computed { source_hash: #source_hash, evaluate: || #expression } })
}

/// Gives each of `errors` without a span, such as a missing key, the span of `list`.
fn add_missing_spans(errors: darling::Error, list: &Meta) -> darling::Error {
    darling::Error::multiple(errors.into_iter().map(|error| error.with_span(list.path())).collect())
}

/// Wraps anything but a literal in a `const` block, because not every constant expression can be
/// promoted to a static.
fn expand_constant(value: &Expr) -> TokenStream {
    if as_literal(value).is_some() { value.to_token_stream() } else { quote!(const { #value }) }
}

pub fn expand_cast(value: &Expr, integer: &str) -> TokenStream {
    let integer = Ident::new(integer, Span::call_site());
    quote!(const { (#value) as #integer })
}

/// Splits `value` into its sign and its literal, if it is an optionally negated literal.
fn split_signed_literal(value: &Expr) -> Option<(&'static str, &Lit)> {
    match value {
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
            Some(("-", as_literal(&unary.expr)?))
        }
        _ => Some(("", as_literal(value)?)),
    }
}

fn expand_number(value: &Expr) -> syn::Result<TokenStream> {
    let (digits, sign) = match split_signed_literal(value) {
        Some((sign, Lit::Int(integer))) => (integer.base10_digits(), sign),
        Some((sign, Lit::Float(float))) => (float.base10_digits(), sign),
        Some(_) => {
            return Err(syn::Error::new(
                value.span(),
                "expected a number, or a constant that is one",
            ));
        }
        None => {
            return Ok(quote!(const {
                __s::Number::new(
                    (#value) as f64,
                    (#value) as i128,
                    ::core::mem::size_of_val(&(#value)),
                )
            }));
        }
    };
    let text = format!("{sign}{digits}");
    let float = text.parse::<f64>().unwrap_or(f64::MAX).clamp(f64::MIN, f64::MAX);
    let exact = text.parse::<i128>().map_or(true, |integer_value| float as i128 == integer_value);
    Ok(quote!(__s::Number { value: #float, exact: #exact, is_f32: false }))
}

pub fn expand_length(value: &Expr) -> syn::Result<TokenStream> {
    match split_signed_literal(value) {
        Some(("", Lit::Int(integer))) => Ok(integer.base10_parse::<i64>()?.into_token_stream()),
        Some(_) => Err(syn::Error::new(
            value.span(),
            "expected a whole number that is not negative, or a constant that is one",
        )),
        None => Ok(expand_cast(value, "i64")),
    }
}

fn expand_names(value: &Expr) -> syn::Result<TokenStream> {
    match as_literal(value) {
        Some(name) => Err(syn::Error::new(
            value.span(),
            format!("expected a list. Write `[{}]`", name.to_token_stream()),
        )),
        // A reference to an array and one to a slice both coerce.
        None => Ok(quote!(const { &#value })),
    }
}

fn expand_enum_member(value: &Expr) -> syn::Result<TokenStream> {
    Ok(match split_signed_literal(value) {
        Some((_, Lit::Int(_) | Lit::Float(_))) => {
            let number = expand_number(value)?;
            quote!(__s::Literal::Number(#number))
        }
        _ => quote!(const { __s::Constant(#value).literal() }),
    })
}

fn expand_optional_text(text: &Option<StringExpr>) -> TokenStream {
    match text {
        Some(StringExpr(value)) => quote!(__s::Some(#value)),
        None => quote!(__s::None),
    }
}

fn expand_rule(validation: &Validation) -> TokenStream {
    let Validation {
        rule: StringExpr(rule),
        message,
        message_expression,
        reason,
        field_path,
        optional_old_self,
    } = validation;
    let [message, message_expression, reason, field_path] =
        [message, message_expression, reason, field_path].map(expand_optional_text);
    quote!(&const {
        __s::Rule {
            rule: #rule,
            message: #message,
            message_expression: #message_expression,
            reason: #reason,
            field_path: #field_path,
            optional_old_self: #optional_old_self,
            transition: __s::uses_old_self(#rule),
        }
    })
}

fn expand_external_docs(
    ExternalDocs { url: StringExpr(url), description }: &ExternalDocs,
) -> TokenStream {
    let description = expand_optional_text(description);
    quote!(&const { __s::ExternalDocs { url: #url, description: #description } })
}
