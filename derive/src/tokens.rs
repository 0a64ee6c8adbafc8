//! Search and rewrite functions for token streams.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::quote;

/// Replaces each identifier in `tokens` for which `replacement` returns `Some`. Its second argument
/// is true if the identifier belongs to a lifetime.
pub fn replace_idents(
    tokens: TokenStream,
    replacement: &dyn Fn(&Ident, bool) -> Option<Ident>,
) -> TokenStream {
    let mut follows_quote = false;
    let rewrite = |token: TokenTree| {
        let is_lifetime = std::mem::replace(
            &mut follows_quote,
            matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\''),
        );
        match token {
            TokenTree::Ident(ident) => replacement(&ident, is_lifetime).unwrap_or(ident).into(),
            TokenTree::Group(group) => {
                let mut rewritten =
                    Group::new(group.delimiter(), replace_idents(group.stream(), replacement));
                rewritten.set_span(group.span());
                rewritten.into()
            }
            other => other,
        }
    };
    tokens.into_iter().map(rewrite).collect()
}

/// Whether `tokens` contains the identifier `name`, at any depth.
pub fn contains_ident(tokens: TokenStream, name: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == name,
        TokenTree::Group(group) => contains_ident(group.stream(), name),
        _ => false,
    })
}

/// Splits `tokens` at the top-level commas.
pub fn split_at_commas(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let parts =
        tokens.split(|token| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ','));
    parts.filter(|part| !part.is_empty()).map(<[_]>::to_vec).collect()
}

/// Folds `items` over `value` with `call`, and returns the statements and the final expression.
/// rustc type-checks nested calls fastest, and a statement after every `MAX_NESTED` calls prevents
/// a stack overflow.
pub fn chain_calls<T>(
    mut value: TokenStream,
    items: Vec<T>,
    call: impl Fn(TokenStream, T) -> TokenStream,
) -> (TokenStream, TokenStream) {
    const MAX_NESTED: usize = 32;
    let mut statements = TokenStream::new();
    for (item, count) in items.into_iter().zip(1..) {
        value = call(value, item);
        if count % MAX_NESTED == 0 {
            statements.extend(quote!(let __value = #value;));
            value = quote!(__value);
        }
    }
    (statements, value)
}
