//! The derive macro of `structural-schema`. Use the macro through that crate, which has its
//! documentation.
//!
//! The stages, in order: `attrs` parses the attributes, `from_serde` and `root` build a model of
//! the type, `bounds` infers its `where` clause, `checks` reports the errors that are detectable
//! from its tokens, and `expand` emits the model as constant data with calls to the runtime's
//! checks.

mod attrs;
mod bounds;
mod checks;
mod doc_lines;
mod docs;
mod errors;
mod expand;
mod from_serde;
mod generics;
mod model;
mod root;
mod tokens;

use errors::Errors;
use proc_macro2::TokenStream;
use syn::DeriveInput;

// Other crates' helper attributes are listed so that they compile without those crates' derives.
#[allow(missing_docs, reason = "the runtime crate documents its re-export")]
#[proc_macro_derive(
    StructuralSchema,
    attributes(structural, serde, schemars, x_kube, validate, garde)
)]
pub fn derive_structural_schema(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = doc_lines::join_doc_lines(input);
    expand_derive(syn::parse_macro_input!(input as DeriveInput)).into()
}

/// Does nothing. kube copies each `#[kube(validation = ...)]` to its root as `#[x_kube(...)]`, and
/// under `schema = "manual"` no derive on that root declares the attribute.
#[proc_macro_attribute]
pub fn x_kube(
    _: proc_macro::TokenStream,
    root: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    root
}

fn expand_derive(mut input: DeriveInput) -> TokenStream {
    serde_derive_internals::replace_receiver(&mut input);
    let errors = Errors::default();
    let mut type_attrs = attrs::Attrs::from_type(&input, &errors);
    let kube = attrs::KubeAttrs::parse(&input.attrs, &errors);
    let runtime = type_attrs.get_runtime_path();
    let root = root::build_root(&input, kube.as_ref(), &mut type_attrs, &errors);
    let item =
        from_serde::build_item(&input, type_attrs, &errors).map(|(mut item, declared_bounds)| {
            (item.generics, item.arguments) =
                bounds::infer_bounds(&item.generics, &item.body, declared_bounds);
            checks::check_item(&item, &errors);
            item
        });

    let mut output = match (errors.into_tokens(), item) {
        (None, Some(item)) => expand::expand_item(&item, &runtime),
        (errors, _) => {
            errors.into_iter().chain([expand::expand_stub_impl(&input, &runtime)]).collect()
        }
    };
    if let Some(kube) = &kube {
        output.extend(expand::expand_kube_root(&input, kube, root.as_ref(), &runtime));
    }
    output
}
