//! Emits the anonymous constants that run the runtime's checks on a type without parameters.
//!
//! The result of a check passes through one call for each field and variant, with the span of the
//! user's token. The call for the invalid field panics, so rustc underlines that field.

use crate::attrs::Marker;
use crate::model::*;
use crate::tokens::chain_calls;
use proc_macro2::{Literal, Span, TokenStream};
use quote::{quote, quote_spanned};

/// The runtime's wildcard index, which matches every variant or field.
const ALL_INDICES: u16 = u16::MAX;

struct ErrorSite<'a> {
    variant: u16,
    field: u16,
    node: &'a Node,
}

/// Expands the checks for `body`. `shape` is an expression for the type's `Ref`.
pub fn expand_checks(body: &Node, shape: &TokenStream) -> TokenStream {
    let mut sites = Vec::new();
    collect_sites(body, ALL_INDICES, &mut sites);
    let is_struct_without_flatten = matches!(&body.shape, Shape::Struct(struct_shape)
        if struct_shape.fields.iter().all(|field| !field.flatten));
    let (mut first_constant, mut other_constants, mut reported_sites) =
        (TokenStream::new(), TokenStream::new(), Vec::new());
    for site in &sites {
        let is_scalar = super::type_name_heuristics::is_scalar_field(site.node);
        // Each call costs compile time, and no check can fail for a scalar field in a struct that
        // flattens nothing.
        if !(is_struct_without_flatten && is_scalar) {
            reported_sites.push(site);
        }
        if site.node.markers.is_empty() {
            continue;
        }
        let encoded_sites = encode_sites(&[site]);
        let check = expand_error_report(
            quote!(__s::check_markers(#shape, #encoded_sites)),
            Marker::collect_spans(&site.node.markers),
        );
        // A constant stops at its first error, so markers get a constant of their own unless they
        // are unlikely to fail.
        match is_scalar {
            true => first_constant.extend(check),
            false => other_constants.extend(quote!(const _: () = { #check };)),
        }
    }
    let (encoded_sites, spans) =
        (encode_sites(&reported_sites), reported_sites.iter().map(|site| site.node.span).collect());
    let check = expand_error_report(quote!(__s::check_named_type(#shape, #encoded_sites)), spans);
    quote!(const _: () = { #check #first_constant }; #other_constants)
}

/// Encodes `sites` as the runtime's `EncodedSites`.
fn encode_sites(sites: &[&ErrorSite]) -> Literal {
    let mut bytes = Vec::new();
    for ErrorSite { variant, field, node } in sites {
        let label = node.label.replace('\0', "");
        for part in [&variant.to_le_bytes(), &field.to_le_bytes(), label.as_bytes(), b"\0"] {
            bytes.extend_from_slice(part);
        }
    }
    Literal::byte_string(&bytes)
}

/// Expands the statements that raise the error in `result`, if there is one, at one of `spans`.
fn expand_error_report(result: TokenStream, mut spans: Vec<Span>) -> TokenStream {
    let last = spans.pop().unwrap_or_else(Span::call_site);
    let (mut statements, result) = chain_calls(
        result,
        spans,
        |result, span| quote_spanned!(span=> __s::raise_or_defer_error(#result)),
    );
    statements.extend(quote_spanned!(last=> __s::raise_remaining(#result);));
    statements
}

/// Appends the sites of `node` to `sites`, innermost first. Indices refer to the emitted shape, in
/// which each alias has an entry.
fn collect_sites<'a>(node: &'a Node, variant: u16, sites: &mut Vec<ErrorSite<'a>>) {
    let mut index = 0;
    let mut advance_index = |names: usize| {
        index += names;
        (index - names) as u16
    };
    let read = if let Shape::Converted { read, .. } = &node.shape { read } else { &node.shape };
    match read {
        Shape::Struct(struct_shape) => {
            sites.extend(struct_shape.fields.iter().map(|field| ErrorSite {
                variant,
                field: advance_index(field.names.iter().count()),
                node: &field.node,
            }));
        }
        Shape::Tuple { members, .. } => sites.extend(members.iter().map(|node| ErrorSite {
            variant,
            field: advance_index(1),
            node,
        })),
        Shape::Enum(_, variants) => {
            for variant in variants {
                let index = advance_index(variant.names.iter().count());
                if !matches!(variant.node.shape, Shape::Null) {
                    collect_sites(&variant.node, index, sites);
                }
            }
        }
        _ => {}
    }
    sites.push(ErrorSite { variant, field: ALL_INDICES, node });
}
