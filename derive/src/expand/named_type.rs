//! Emits a type's `NamedType`, as a constant or in a static. Both public functions return an
//! expression of type `Ref`.

use super::deserialize_probe::expand_verification;
use super::shape::ShapeEmitter;
use super::verify;
use crate::generics::is_generic;
use crate::model::{Item, Shape};
use crate::tokens;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;

/// Expands a type that its enclosing types check: a generic type, or one that passes
/// `can_skip_checks`.
pub fn expand_as_constant(item: &Item, seed: u64) -> TokenStream {
    let named = expand_named(item, seed, &expand_instance(item));
    quote!(__s::Ref::new(&__s::Shape::Named(&#named)))
}

/// Expands a type that has checks of its own. Statics avoid the exponential time that rustc needs
/// for nested constants in a diamond of types.
pub fn expand_as_statics(item: &Item, seed: u64) -> TokenStream {
    let Item { ident, generics, body, .. } = item;
    let arguments = generics.split_for_impl().1;
    // The associated constant compiles faster than a borrow of the static at each use.
    let own_shape = quote!(<#ident #arguments as __s::StructuralSchema>::SHAPE);
    let (summary, instance) = match body.shape {
        Shape::Struct(_) | Shape::Enum(..) => (
            Some(quote!(static __SUMMARY: __s::Summary = __s::summarize_type(#own_shape);)),
            quote!(__s::Instance::Composite(&__SUMMARY)),
        ),
        _ => (None, quote!(__s::Instance::Wrapper)),
    };
    let (named, checks) =
        (expand_named(item, seed, &instance), verify::expand_checks(body, &own_shape));
    let statics = quote! {
        static __SHAPE: __s::Shape = __s::Shape::Named(&#named);
        #summary
        #checks
        __s::Ref::from_static(&__SHAPE)
    };
    if generics.lifetimes().next().is_none() {
        return statics;
    }
    let is_own_lifetime =
        |name: &Ident| generics.lifetimes().any(|parameter| parameter.lifetime.ident == *name);
    tokens::replace_idents(statics, &|name, is_lifetime| {
        (is_lifetime && is_own_lifetime(name)).then(|| Ident::new("static", name.span()))
    })
}

fn expand_named(item: &Item, seed: u64, instance: &TokenStream) -> TokenStream {
    let (name, id) = (item.ident.unraw().to_string(), expand_id(item, seed));
    let named =
        |docs: &dyn ToTokens, instance: &TokenStream, verify: TokenStream, body: TokenStream| {
            quote! {
                __s::NamedType {
                    name: #name,
                    docs: #docs,
                    id: #id,
                    module: __s::module_path!(),
                    instance: #instance,
                    verify_deserialize: #verify,
                    body: #body,
                }
            }
        };
    let body = ShapeEmitter {
        has_parameters: !item.generics.params.is_empty(),
        owner: &|| {
            named(
                &"",
                &expand_instance(item),
                quote!(__s::skip_verification),
                quote!(__s::Shape::Null),
            )
        },
    }
    .emit_inline(&item.body);
    named(&item.docs, instance, expand_verification(item), body)
}

fn expand_instance(item: &Item) -> TokenStream {
    if item.arguments.is_empty() {
        return quote!(__s::Instance::WITHOUT_ARGUMENTS);
    }
    let emitter = ShapeEmitter { owner: &TokenStream::new, has_parameters: true };
    let leaves = item.arguments.iter().map(|leaf| emitter.emit_reference(leaf));
    quote!(__s::Instance::Constant(&[#(#leaves),*]))
}

fn expand_id(item: &Item, seed: u64) -> TokenStream {
    // A type may read the summary of any type with a greater id. The shift leaves the greatest ids
    // to Kubernetes' own types.
    let mut id = Literal::u64_unsuffixed(seed >> 4).into_token_stream();
    if !is_generic(&item.generics) {
        return id;
    }
    // Instances with equal type arguments may differ in their const arguments and in the constants
    // that their markers read.
    let mut numbers: Vec<TokenStream> =
        item.generics.const_params().map(|parameter| parameter.ident.to_token_stream()).collect();
    let mut markers = Vec::new();
    item.body.for_each(&mut |node| {
        numbers.extend(node.unroll.clone());
        markers.extend(node.markers.iter().map(|marker| &marker.tokens));
    });
    if !markers.is_empty() {
        id = quote!(__s::hash_markers(#id, &[#(#markers),*]));
    }
    numbers.iter().fold(id, |id, number| quote!(__s::mix_hash(#id, #number as u64)))
}
