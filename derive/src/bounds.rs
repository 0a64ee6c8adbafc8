//! The `where` clause of a generic type's impl.

use crate::generics::{is_generic, uses_parameters};
use crate::model::*;
use crate::tokens::contains_ident;
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::{Generics, Type, TypePath, WherePredicate, parse_quote};

/// The bounds that the user wrote.
#[derive(Default)]
pub struct DeclaredBounds {
    /// `#[structural(bound)]` on the type, which replaces the inferred `StructuralSchema` bounds.
    pub container: Option<Vec<WherePredicate>>,
    pub fields: Vec<WherePredicate>,
    /// `#[serde(bound)]`. A default function may need it, and it indicates that per-parameter
    /// bounds would be too strict.
    pub serde: Option<Vec<WherePredicate>>,
}

/// Returns `generics` with the inferred and the `declared` bounds, and the types that the schema of
/// `body` depends on. The bounds refer to the runtime as `__s`.
pub fn infer_bounds(
    generics: &Generics,
    body: &Node,
    declared: DeclaredBounds,
) -> (Generics, Vec<Shape>) {
    let mut bounded = generics.clone();
    if !is_generic(generics) {
        return (bounded, Vec::new());
    }
    // A bound on a field's whole type implies the bounds that this type needs on the parameters.
    // But rustc cannot choose between two bounds that differ only in a lifetime.
    let is_declared =
        declared.container.is_some() || declared.serde.is_some() || !declared.fields.is_empty();
    let bounds_each_parameter = !is_declared && generics.lifetimes().count() > 1;
    let is_dependent = |ty: &Type| uses_parameters(ty, generics);
    let mut collector = ParameterCollector { generics, types: Vec::new() };
    let (mut schemas, mut defaults): (Vec<WherePredicate>, Vec<WherePredicate>) =
        Default::default();
    let mut json_schemas = Vec::new();
    body.for_each(&mut |node| {
        for leaf in node.shape.list_leaves() {
            match leaf {
                Shape::Rust(ty) if bounds_each_parameter => collector.visit_type(ty),
                Shape::Rust(ty) if is_dependent(ty) => collector.add_type(ty.clone()),
                Shape::JsonSchema(ty) if is_dependent(ty) => {
                    schemas.push(parse_quote!(#ty: __s::schemars::JsonSchema));
                    json_schemas.push(Shape::JsonSchema(ty.clone()));
                }
                _ => {}
            }
        }
        let Shape::Struct(record) = &node.shape else { return };
        if let Some((owner, DefaultFn::Trait)) = &record.default {
            defaults.push(parse_quote!(#owner: ::core::default::Default));
        }
        for FieldDefault { ty, source, serialize_with, .. } in
            record.fields.iter().filter_map(|field| field.default.as_ref())
        {
            let default = matches!(source, DefaultSource::Own(DefaultFn::Trait))
                .then(|| quote!(::core::default::Default+));
            let serialize = serialize_with.is_none().then(|| quote!(__s::Serialize));
            defaults.extend(is_dependent(ty).then(|| parse_quote!(#ty: #default #serialize)));
        }
    });
    schemas.extend(
        collector
            .types
            .iter()
            .map(|ty| -> WherePredicate { parse_quote!(#ty: __s::StructuralSchema) }),
    );
    let serde = declared.serde.into_iter().flatten().filter_map(remove_deserializer_lifetime);
    bounded.make_where_clause().predicates.extend(
        declared
            .container
            .unwrap_or(schemas)
            .into_iter()
            .chain(defaults)
            .chain(declared.fields)
            .chain(serde),
    );
    (bounded, collector.types.into_iter().map(Shape::Rust).chain(json_schemas).collect())
}

/// Removes the bounds of `predicate` that use `'de`, which the generated impl does not declare.
fn remove_deserializer_lifetime(predicate: WherePredicate) -> Option<WherePredicate> {
    let WherePredicate::Type(mut predicate) = predicate else { return None };
    predicate.bounds = predicate
        .bounds
        .into_iter()
        .filter(|bound| !contains_ident(bound.to_token_stream(), "de"))
        .collect();
    Some(WherePredicate::Type(predicate))
}

/// Whether `ty` is named `PhantomData`. serde also detects it by name, and adds no bound for its
/// argument.
pub fn is_phantom(ty: &TypePath) -> bool {
    ty.path.segments.last().is_some_and(|segment| segment.ident == "PhantomData")
}

/// Collects the type parameters and their associated types that occur in a field's type.
struct ParameterCollector<'a> {
    generics: &'a Generics,
    types: Vec<Type>,
}

impl ParameterCollector<'_> {
    fn add_type(&mut self, ty: Type) {
        let type_text = ty.to_token_stream().to_string();
        if self.types.iter().all(|collected| collected.to_token_stream().to_string() != type_text) {
            self.types.push(ty);
        }
    }
}

impl Visit<'_> for ParameterCollector<'_> {
    fn visit_type_path(&mut self, ty: &TypePath) {
        let is_parameter = |name: &syn::Ident| {
            self.generics.type_params().any(|parameter| parameter.ident == *name)
        };
        let is_projection = ty.qself.as_ref().is_some_and(|qself| {
            self.generics.type_params().any(|parameter| {
                contains_ident(qself.ty.to_token_stream(), &parameter.ident.to_string())
            })
        });
        if is_projection
            || ty.qself.is_none()
                && ty.path.leading_colon.is_none()
                && is_parameter(&ty.path.segments[0].ident)
        {
            self.add_type(Type::Path(ty.clone()));
        } else if !is_phantom(ty) {
            visit::visit_type_path(self, ty);
        }
    }
}
