//! Emits the function that gives the default values of a struct's fields.

use super::type_name_heuristics::is_primitive_type;
use crate::model::*;
use crate::tokens::chain_calls;
use proc_macro2::TokenStream;
use quote::quote;

/// Expands the optional function that appends the field defaults of `struct_shape`.
/// `has_parameters` is true if the enclosing type has generic or lifetime parameters.
pub fn expand_defaults_function(struct_shape: &Struct, has_parameters: bool) -> TokenStream {
    let defaults: Vec<&FieldDefault> =
        struct_shape.fields.iter().filter_map(|field| field.default.as_ref()).collect();
    if defaults.is_empty() {
        return quote!(__s::None);
    }
    let uses_container =
        defaults.iter().any(|default| matches!(default.source, DefaultSource::Container(_)));
    let container =
        struct_shape.default.as_ref().filter(|_| uses_container).map(|(ty, function)| {
            let function = expand_function_path(function);
            quote!(let __container: #ty = #function();)
        });
    let fallback = defaults.iter().any(|default| !has_primitive_type(default)).then(|| {
        quote!(
            use __s::TraitFallback as _;
        )
    });
    let (statements, list) = chain_calls(quote!(__defaults), defaults, |list, default| {
        expand_push_call(list, default, struct_shape.is_packed)
    });
    let body = quote!({ #fallback #container #statements #list });
    // A closure also compiles a shim, but a nested function cannot use the type's parameters.
    if has_parameters {
        quote!(__s::Some(|__defaults| #body))
    } else {
        quote!(__s::Some({
            fn __push_defaults(__defaults: __s::Defaults) -> __s::Defaults #body
            __push_defaults
        }))
    }
}

/// Whether the type of `default` is named like a primitive. It is then assumed to implement
/// `Serialize`, because a trait probe costs compile time.
fn has_primitive_type(default: &FieldDefault) -> bool {
    !default.is_declared && is_primitive_type(&default.ty)
}

fn expand_function_path(function: &DefaultFn) -> TokenStream {
    match function {
        DefaultFn::Trait => quote!(::core::default::Default::default),
        DefaultFn::Path(path) => quote!(#path),
    }
}

/// Expands the call that pushes `default` onto `list`. `list` is passed by value, which compiles
/// faster than a borrow.
fn expand_push_call(list: TokenStream, default: &FieldDefault, is_packed: bool) -> TokenStream {
    let FieldDefault { ty, source, serialize_with, deserializer, is_declared } = default;
    let is_primitive = has_primitive_type(default);
    let value = match source {
        DefaultSource::Own(DefaultFn::Trait) if is_primitive => {
            return quote!(__s::push_default::<#ty>(#list));
        }
        DefaultSource::Own(DefaultFn::Path(function)) if is_primitive => {
            return quote!(__s::push_result::<#ty>(#list, #function));
        }
        DefaultSource::Own(function) => {
            let function = expand_function_path(function);
            quote!({
                let __value: #ty = #function();
                __value
            })
        }
        DefaultSource::Container(member) if is_packed => quote!({ __container.#member }),
        DefaultSource::Container(member) => quote!(__container.#member),
    };
    if is_primitive {
        return quote!(__s::push_value::<#ty>(#list, &#value));
    }
    let probe = quote!(__s::TraitProbe::<#ty>);
    if !is_declared {
        return quote!(#probe::push_checked(#list, &#value, #probe::is_round_trip_equal));
    }
    let write = match serialize_with {
        Some(write) => quote!(|__value| #write(__value, __s::ValueSerializer).ok()),
        None => quote!(#probe::serialize_value),
    };
    let read = match deserializer {
        Deserializer::Trait => quote!(#probe::deserialize_value),
        Deserializer::Function(read) => quote!(|__json| #read(__json).ok()),
        Deserializer::Uncallable => quote!(|_| __s::None),
    };
    quote!(__s::push_declared::<#ty>(#list, &#value, #write, #read, #probe::are_equal))
}
