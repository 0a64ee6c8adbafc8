//! Collects errors, so that one compilation reports all of them.

use proc_macro2::{Span, TokenStream};
use std::cell::RefCell;
use std::fmt::Display;

#[derive(Default)]
pub struct Errors(RefCell<Vec<syn::Error>>);

impl Errors {
    pub fn add(&self, span: Span, message: impl Display) {
        self.0.borrow_mut().push(syn::Error::new(span, message));
    }

    pub fn collect_error<T>(&self, result: Result<T, impl Into<syn::Error>>) -> Option<T> {
        result.map_err(|error| self.0.borrow_mut().push(error.into())).ok()
    }

    pub fn into_tokens(self) -> Option<TokenStream> {
        let errors = self.0.into_inner();
        (!errors.is_empty())
            .then(|| errors.into_iter().map(syn::Error::into_compile_error).collect())
    }
}
