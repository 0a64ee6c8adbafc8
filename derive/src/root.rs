//! The root of a custom resource: the struct that kube generates around a spec, or a user-defined
//! struct.

use crate::attrs::{
    AttributeOwner, Attrs, KubeAttrs, Marker, ParseContext, PathUse, Position, SchemaMode, keys,
};
use crate::docs::Docs;
use crate::errors::Errors;
use crate::model::*;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{DeriveInput, Ident, parse_quote};

/// Returns the model of the root that kube generates. If `kube` is `None`, `resource(...)` applies
/// to `input` itself, and its markers are added to `type_attrs`.
pub fn build_root(
    input: &DeriveInput,
    kube: Option<&KubeAttrs>,
    type_attrs: &mut Attrs,
    errors: &Errors,
) -> Option<Item> {
    let (key, resource) =
        (type_attrs.find_key(&keys::RESOURCE).map(Ident::span), type_attrs.resource.take());
    match (kube, key) {
        (Some(kube), _) if kube.schema == SchemaMode::Manual => {
            let mut resource = *resource.unwrap_or_default();
            let owner = AttributeOwner::from_type(input, Position::Resource);
            resource.add_kube_rules(&owner, ParseContext::from_input(input, errors));
            return build_kube_root(input, kube, resource, errors);
        }
        (Some(_), Some(key)) => errors.add(
            key,
            "`resource(...)` would do nothing, since kube does not use this schema. Add `schema = \
             \"manual\"` to `#[kube(...)]`",
        ),
        (None, Some(key)) => {
            let resource = resource.unwrap_or_default();
            type_attrs.keys.extend(resource.keys.iter().cloned());
            if let Some(key) = resource.find_key(&keys::DEFAULT_STATUS) {
                errors.add(
                    key.span(),
                    "`default_status` is for the root that kube generates. On a root of your own, \
                     give the `status` field `#[serde(default)]`",
                );
            }
            type_attrs.markers.extend(create_resource_markers(
                *resource,
                None,
                quote!(__s::None),
                key,
            ));
        }
        (_, None) => {}
    }
    None
}

fn create_resource_markers(
    resource: Attrs,
    kube: Option<&KubeAttrs>,
    default_status: TokenStream,
    span: Span,
) -> Vec<Marker> {
    let name = match &resource.name {
        Some(limits) => {
            let limits = limits.iter().map(|marker| &marker.tokens);
            let string_shape = quote!(<str as __s::StructuralSchema>::SHAPE);
            quote!(__s::Some(__s::Ref::new(&__s::Shape::Marked(#string_shape, &[#(#limits),*]))))
        }
        None => quote!(__s::None),
    };
    let generated = kube.is_some();
    let paths = kube.into_iter().flat_map(|kube| &kube.paths);
    let scale_paths = paths
        .filter(|path| matches!(path.purpose, PathUse::Replicas | PathUse::LabelSelector))
        .map(|path| &path.path);
    let tokens = quote! {
        __s::Marker::Resource(&__s::Resource {
            generated: #generated,
            name: #name,
            default_status: #default_status,
            scale_paths: &[#(#scale_paths),*],
        })
    };
    let nested = Marker::collect_spans(resource.name.as_deref().unwrap_or_default());
    resource
        .markers
        .into_iter()
        .chain([Marker { key: keys::RESOURCE.name, nested, ..Marker::new(span, tokens) }])
        .collect()
}

fn expand_default_status(kube: &KubeAttrs, resource: &Attrs, errors: &Errors) -> TokenStream {
    match (resource.find_key(&keys::DEFAULT_STATUS), &kube.status) {
        (Some(_), Some(status)) => {
            return quote!(__s::Some(<#status as __s::DefaultStatus>::serialize_default));
        }
        (Some(key), None) => errors.add(
            key.span(),
            "`default_status` would do nothing, since the resource has no status. Add `status = \
             \"MyStatus\"` to `#[kube(...)]`",
        ),
        (None, _) => {}
    }
    quote!(__s::None)
}

fn build_kube_root(
    input: &DeriveInput,
    kube: &KubeAttrs,
    resource: Attrs,
    errors: &Errors,
) -> Option<Item> {
    let name = kube.root.as_ref().unwrap_or(&kube.kind);
    let ident =
        Ident::new(&syn::parse_str::<Ident>(&name.value()).ok()?.to_string(), Span::call_site());
    // kube reports an error for a root with the spec's name, and for a generic spec.
    if ident == input.ident || !input.generics.params.is_empty() {
        return None;
    }
    let spec = &input.ident;
    let spec = Node::new(
        format!("{ident}.spec"),
        kube.no_spec.unwrap_or(spec.span()),
        Shape::Rust(parse_quote!(#spec)),
    );
    let mut fields =
        vec![Field { flatten: kube.no_spec.is_some(), ..Field::from_node("spec", spec) }];
    if let Some(status) = &kube.status {
        let node = Node::new(
            format!("{ident}.status"),
            status.span(),
            Shape::Optional(Shape::Rust(parse_quote!(#status)).into()),
        );
        fields.push(Field {
            may_skip_serializing: true,
            skips_none: true,
            ..Field::from_node("status", node)
        });
    }
    let docs = match (&kube.doc, resource.find_key(&keys::DESCRIPTION)) {
        (_, Some(_)) => Docs::default(),
        (Some(doc), _) => Docs::from_text(doc),
        _ => Docs::from_attributes(&input.attrs),
    };
    let record = Struct {
        fields,
        denies_unknown_fields: false,
        lossy: false,
        default: None,
        is_packed: false,
    };
    let mut body = Node::new(ident.to_string(), name.span(), Shape::Struct(record));
    // schemars would add a title if there were none, and `crd()` would then differ from
    // `schema_for`.
    let kind = &kube.kind;
    body.markers.push(Marker::new(kind.span(), quote!(__s::Marker::Title(#kind))));
    let default_status = expand_default_status(kube, &resource, errors);
    body.markers.extend(create_resource_markers(
        resource,
        Some(kube),
        default_status,
        kube.no_spec.unwrap_or(name.span()),
    ));
    Some(Item {
        ident,
        generics: syn::Generics::default(),
        arguments: Vec::new(),
        docs,
        body,
        probes_deserialize: false,
        json_schema: None,
    })
}
