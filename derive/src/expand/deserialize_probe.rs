//! Emits the function that verifies a type's `Deserialize` impl against its shape.

use crate::bounds::is_phantom;
use crate::model::{Item, Shape};
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit::{self, Visit};
use syn::{PathArguments, TypePath};

/// The generic types whose `Deserialize` impls are not probed, which only saves compile time.
const STANDARD_CONTAINERS: [&str; 7] =
    ["Option", "Vec", "Box", "BTreeMap", "HashMap", "BTreeSet", "HashSet"];

/// Returns an expression for `NamedType::verify_deserialize`. It needs the trait `SkipProbe` in
/// scope.
pub fn expand_verification(item: &Item) -> TokenStream {
    if !item.probes_deserialize {
        return quote!(__s::skip_verification);
    }
    let (ident, arguments) = (&item.ident, item.generics.split_for_impl().1);
    let verify_own_impl = quote!(__s::DeserializeProbe::<#ident #arguments>::verify);
    let mut collector = InstanceCollector(Vec::new());
    item.body.for_each(&mut |node| {
        if let Shape::Rust(ty) = &node.shape {
            collector.visit_type(ty);
        }
    });
    match &collector.0[..] {
        [] => verify_own_impl,
        instances => quote!(|| {
            #(__s::DeserializeProbe::<#instances>::verify_instance()?;)*
            #verify_own_impl()
        }),
    }
}

/// Collects the paths with type arguments in a field's type.
struct InstanceCollector<'a>(Vec<&'a TypePath>);

impl<'a> Visit<'a> for InstanceCollector<'a> {
    fn visit_type_path(&mut self, ty: &'a TypePath) {
        let Some(segment) = ty.path.segments.last() else { return };
        if !matches!(segment.arguments, PathArguments::AngleBracketed(_)) || is_phantom(ty) {
            return;
        }
        if !STANDARD_CONTAINERS.contains(&segment.ident.to_string().as_str()) {
            self.0.push(ty);
        }
        visit::visit_type_path(self, ty);
    }
}
