//! Enums with an integer `repr`, which may serialize as numbers.

use super::ContainerReader;
use crate::attrs::{Attrs, Marker, keys};
use crate::docs::Docs;
use quote::quote;
use serde_derive_internals::ast::Data;
use serde_derive_internals::attr;
use syn::Ident;
use syn::ext::IdentExt;

impl ContainerReader<'_> {
    /// Returns the integer `repr` of a fieldless enum, which `serde_repr` could serialize as
    /// numbers.
    fn find_integer_repr(&self) -> Option<Ident> {
        const INTEGERS: [&str; 12] = [
            "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize",
        ];
        let Data::Enum(variants) = &self.container.data else { return None };
        let reprs = self
            .container
            .original
            .attrs
            .iter()
            .filter(|attribute| attribute.path().is_ident("repr"));
        let mut tokens = reprs
            .filter_map(|attribute| attribute.meta.require_list().ok())
            .flat_map(|list| list.tokens.clone());
        let repr = tokens.find_map(|token| {
            syn::parse2::<Ident>(token.into())
                .ok()
                .filter(|ident| INTEGERS.iter().any(|name| ident == name))
        });
        repr.filter(|_| variants.iter().all(|variant| variant.fields.is_empty()))
    }

    pub(super) fn check_repr(&self, type_attrs: &Attrs) {
        let name = &self.container.ident;
        match (self.find_integer_repr(), type_attrs.find_key(&keys::BY_NAME)) {
            (Some(repr), None) if self.replaced_by.is_none() => self.add_error(
                repr.span(),
                format!(
                    "`{name}` has an integer `repr`, and this derive cannot see whether serde \
                     writes its variants as names or as numbers. With serde's own derives, add \
                     `#[structural(by_name)]`. With `serde_repr`, add `#[structural(with = \
                     {repr})]`"
                ),
            ),
            (None, Some(key)) => self.add_error(
                key.span(),
                format!(
                    "`by_name` is for an enum of unit variants with an integer `repr`, which \
                     `{name}` is not. Remove it"
                ),
            ),
            _ => {}
        }
        let has_catch_all = match &self.container.data {
            Data::Enum(variants) => variants.iter().any(|variant| !variant.fields.is_empty()),
            Data::Struct(..) => false,
        };
        if !matches!(self.container.attrs.identifier(), attr::Identifier::No)
            && has_catch_all
            && self.replaced_by.is_none()
        {
            self.add_error(
                name.span(),
                format!(
                    "`{name}` is a serde identifier with a catch-all variant, so it accepts any \
                     string. Say so with `#[structural(with = String)]`"
                ),
            );
        }
    }

    pub(super) fn create_discriminants_marker(&self, type_attrs: &Attrs) -> Option<Marker> {
        let (repr, Data::Enum(variants)) = (self.find_integer_repr()?, &self.container.data) else {
            return None;
        };
        if type_attrs.find_key(&keys::ENUM_VALUES).is_some() || self.allows_unknown_variants {
            return None;
        }
        let owner = &self.container.ident;
        let entries = variants.iter().map(|variant| {
            let (ident, name, docs) = (
                &variant.ident,
                variant.ident.unraw().to_string(),
                Docs::from_attributes(&variant.original.attrs),
            );
            quote!(__s::Discriminant { name: #name, docs: #docs, value: #owner::#ident as i64 })
        });
        Some(Marker::new(repr.span(), quote!(__s::Marker::Discriminants(&[#(#entries),*]))))
    }
}
