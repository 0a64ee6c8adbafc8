//! Rejects `#[structural(default = ...)]` on a field whose serde attributes conflict with it.

use super::ContainerReader;
use super::members::skips_none;
use crate::attrs::{Attrs, keys};
use serde_derive_internals::ast;
use syn::Member;

impl ContainerReader<'_> {
    pub(super) fn check_server_default(&self, field: &ast::Field, attrs: &Attrs, label: &str) {
        let Some(key) = attrs.find_key(&keys::DEFAULT) else { return };
        let serde = &field.attrs;
        let has_own_key = matches!(field.member, Member::Named(_)) && !serde.transparent();
        let conflict = if !has_own_key || serde.flatten() {
            "has no key of its own for the API server to fill in. Move `default` to a named field \
             that is not flattened"
        } else if serde.aliases().len() > 1 {
            "has an alias, and serde cannot read an object that has both the alias and the \
             filled-in name. Remove `#[serde(alias)]`, or use `#[serde(default)]` instead"
        } else if serde.skip_serializing() || serde.skip_deserializing() {
            "is skipped in one direction, so the operator's next write would replace its value. \
             Remove `skip_serializing` and `skip_deserializing`, or remove `default`"
        } else if serde.skip_serializing_if().is_some()
            && !skips_none(serde)
            && attrs.find_key(&keys::LOSSLESS).is_none()
        {
            "has `skip_serializing_if`, so the API server would replace each omitted value with \
             the default. Remove `skip_serializing_if`. If the predicate omits only this default, \
             add `#[structural(lossless)]`"
        } else if attrs.find_key(&keys::NO_DEFAULT).is_some() {
            "also has `no_default`. Remove `no_default`: `default` replaces serde's default in \
             the CRD already"
        } else {
            return;
        };
        self.add_error(key.span(), format!("`default` cannot go on `{label}`, which {conflict}"));
    }
}
