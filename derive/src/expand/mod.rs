//! Emits the impl: the model as constant data, and calls to the checks. Generated code names the
//! runtime as `__s`.

mod defaults;
mod deserialize_probe;
mod named_type;
mod shape;
mod type_name_heuristics;
mod verify;

use crate::attrs::{KubeAttrs, KubePath, SchemaMode};
use crate::generics::is_generic;
use crate::model::Item;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use std::hash::{DefaultHasher, Hash, Hasher};
use syn::DeriveInput;
use syn::ext::IdentExt;

pub fn expand_item(item: &Item, runtime: &TokenStream) -> TokenStream {
    let Item { ident, generics, .. } = item;
    let seed = compute_id_seed(ident);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let json_schema = item.json_schema.as_ref().map(|key| expand_json_schema_impl(item, key, seed));

    if is_generic(generics) {
        let shape = named_type::expand_as_constant(item, seed);
        // The `where` clause references `__s` too, so the import encloses the impl.
        return quote! {
            const _: () = {
                use #runtime::__private::{self as __s, SkipProbe as _};
                #[automatically_derived]
                #[allow(deprecated)]
                impl #parameters __s::GenericType for #ident #arguments #bounds {}
                #[automatically_derived]
                #[allow(deprecated)]
                impl #parameters __s::StructuralSchema for #ident #arguments #bounds {
                    const SHAPE: __s::Ref = #shape;
                }
                #json_schema
            };
        };
    }
    let shape = if type_name_heuristics::can_skip_checks(&item.body) {
        named_type::expand_as_constant(item, seed)
    } else {
        named_type::expand_as_statics(item, seed)
    };
    let json_schema = json_schema
        .map(|tokens| quote!(const _: () = { use #runtime::__private as __s; #tokens };));
    // Every check terminates, but a type near the size limits can exceed rustc's step limit.
    quote! {
        #[automatically_derived]
        #[allow(deprecated, long_running_const_eval)]
        impl #parameters #runtime::StructuralSchema for #ident #arguments #bounds {
            const SHAPE: #runtime::__private::Ref = {
                use #runtime::__private::{self as __s, SkipProbe as _};
                #shape
            };
        }
        #json_schema
    }
}

/// Returns a hash that, with the module path, uniquely identifies the type `ident`, even across
/// versions of its package.
fn compute_id_seed(ident: &Ident) -> u64 {
    let position = ident.span().unwrap();
    let package = ["CARGO_PKG_NAME", "CARGO_PKG_VERSION"].map(std::env::var_os);
    let mut hasher = DefaultHasher::new();
    (package, ident.to_string(), position.line(), position.column()).hash(&mut hasher);
    hasher.finish()
}

fn expand_json_schema_impl(item: &Item, key: &Ident, seed: u64) -> TokenStream {
    let (ident, name) = (&item.ident, item.ident.unraw().to_string());
    let (parameters, arguments, bounds) = item.generics.split_for_impl();
    let gate = quote_spanned!(key.span()=> __s::with_schemars!);
    quote! {
        #gate {
            "json_schema",
            #[automatically_derived]
            impl #parameters __s::schemars::JsonSchema for #ident #arguments #bounds {
                fn inline_schema() -> bool {
                    true
                }

                fn schema_name() -> __s::Cow<'static, str> {
                    #name.into()
                }

                fn schema_id() -> __s::Cow<'static, str> {
                    __s::format_schema_id::<Self>(#seed).into()
                }

                fn json_schema(_: &mut __s::schemars::SchemaGenerator) -> __s::schemars::Schema {
                    __s::generate_nested_json::<Self>().into()
                }
            }
        }
    }
}

/// Expands the impl for a type whose derive failed. Its `STUB` shape suppresses follow-up errors in
/// enclosing types.
pub fn expand_stub_impl(input: &DeriveInput, runtime: &TokenStream) -> TokenStream {
    let (ident, (parameters, arguments, bounds)) = (&input.ident, input.generics.split_for_impl());
    quote! {
        #[automatically_derived]
        impl #parameters #runtime::StructuralSchema for #ident #arguments #bounds {
            const SHAPE: #runtime::__private::Ref = #runtime::__private::STUB;
        }
    }
}

pub fn expand_kube_root(
    input: &DeriveInput,
    kube: &KubeAttrs,
    root: Option<&Item>,
    runtime: &TokenStream,
) -> TokenStream {
    let KubeAttrs { kube_core, schemars, .. } = kube;
    let Some(root) = root else {
        let spec = &input.ident;
        let is_derived = kube.schema == SchemaMode::Derived && input.generics.params.is_empty();
        return if is_derived {
            quote!(#runtime::__private::require_json_schema!(#spec, #schemars);)
        } else {
            TokenStream::new()
        };
    };
    let (ident, schema) = (&root.ident, expand_item(root, runtime));
    let paths = kube.paths.iter().map(|KubePath { purpose, path, span }| {
        let purpose = Ident::new(&format!("{purpose:?}"), Span::call_site());
        let arguments =
            quote!(<#ident as __s::StructuralSchema>::SHAPE, #path, __s::PathUse::#purpose);
        let call = quote_spanned!(*span=> __s::check_path(#arguments));
        quote!(const _: () = { use #runtime::__private as __s; #call; };)
    });
    // Unlike a named import, a glob can be repeated in one module.
    let import = kube.has_validation.then(|| quote!(use #runtime::__private::root_attributes::*;));
    quote! {
        #import
        #schema
        #runtime::__private::kube_root!(#ident, #kube_core, #schemars);
        #(#paths)*
    }
}
