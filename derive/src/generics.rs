//! Predicates on the generic parameters of a type.

use crate::tokens::contains_ident;
use quote::ToTokens;
use syn::Generics;

/// Whether `tokens` references a type or const parameter of `generics`.
pub fn uses_parameters(tokens: &dyn ToTokens, generics: &Generics) -> bool {
    let types = generics.type_params().map(|parameter| &parameter.ident);
    let mut names = types.chain(generics.const_params().map(|parameter| &parameter.ident));
    names.any(|name| contains_ident(tokens.to_token_stream(), &name.to_string()))
}

/// Whether `generics` has a type or const parameter. Lifetimes do not affect a schema.
pub fn is_generic(generics: &Generics) -> bool {
    generics.lifetimes().count() < generics.params.len()
}
