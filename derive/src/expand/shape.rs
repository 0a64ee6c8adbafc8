//! Emits the model as the runtime's `Shape`.

use super::defaults;
use crate::docs::Docs;
use crate::model::*;
use proc_macro2::{Delimiter, Group, Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use structural_schema_types::flags::{FieldFlags, StructFlags, VariantFlags};
use syn::Type;
use syn::spanned::Spanned;

pub struct ShapeEmitter<'a> {
    /// Returns the `NamedType` expression for the `owner` of an unrolled edge.
    pub owner: &'a dyn Fn() -> TokenStream,
    /// Whether the type has generic or lifetime parameters.
    pub has_parameters: bool,
}

/// An expression of type `Shape` or `Ref`. `ToTokens` always emits a `Ref`.
enum ShapeExpr<'a> {
    Shape(TokenStream),
    Ref(TokenStream),
    /// The shape of this Rust type.
    Of(&'a Type),
}

impl ToTokens for ShapeExpr<'_> {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            ShapeExpr::Shape(shape) => quote!(__s::Ref::new(&#shape)).to_tokens(tokens),
            ShapeExpr::Ref(reference) => reference.to_tokens(tokens),
            ShapeExpr::Of(ty) => quote!(<#ty as __s::StructuralSchema>::SHAPE).to_tokens(tokens),
        }
    }
}

/// Combines the `flags` whose condition is true into one literal. A path for each flag would cost
/// the compiler more than the rest of a field.
fn combine_flags<T: Copy + Into<u16>>(flags: &[(T, bool)]) -> Literal {
    Literal::u16_unsuffixed(
        flags.iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| (*flag).into()).sum(),
    )
}

impl ShapeEmitter<'_> {
    pub fn emit_inline(&self, node: &Node) -> TokenStream {
        match self.emit_node(node) {
            ShapeExpr::Shape(shape) => shape,
            reference => quote!(__s::Shape::Marked(#reference, &[])),
        }
    }

    pub fn emit_reference(&self, shape: &Shape) -> TokenStream {
        self.emit_shape(shape).into_token_stream()
    }

    fn emit_node<'a>(&self, node: &'a Node) -> ShapeExpr<'a> {
        let mut emitted = match &node.shape {
            Shape::Tuple { members, required } => self.emit_tuple(members, *required, node),
            shape if node.markers.is_empty() => self.emit_shape(shape),
            shape => {
                let (inner, markers) =
                    (self.emit_shape(shape), node.markers.iter().map(|marker| &marker.tokens));
                ShapeExpr::Shape(quote!(__s::Shape::Marked(#inner, &[#(#markers),*])))
            }
        };
        if let Some(times) = &node.unroll {
            let (inner, owner) = (emitted, (self.owner)());
            emitted = ShapeExpr::Shape(
                quote!(__s::Shape::Unrolled { inner: #inner, times: #times, owner: &#owner }),
            );
        }
        emitted
    }

    fn emit_shape<'a>(&self, shape: &'a Shape) -> ShapeExpr<'a> {
        let reference = |inner| self.emit_reference(inner);
        ShapeExpr::Shape(match shape {
            Shape::Rust(ty) => return ShapeExpr::Of(ty),
            Shape::OptionalLike(inner, ty) => {
                let inner = reference(inner);
                let is_option = quote!(const {
                    use __s::TraitFallback as _;
                    __s::TraitProbe::<#ty>::IS_OPTION
                });
                return ShapeExpr::Ref(
                    quote!(__s::select_optional_shape(#is_option, &__s::Shape::Option(#inner))),
                );
            }
            Shape::Declared(inner) => {
                let inner = reference(inner);
                quote!(__s::Shape::Marked(#inner, &[__s::Marker::Hint(__s::Hint::Declared)]))
            }
            Shape::Null => quote!(__s::Shape::Null),
            Shape::Any => quote!(__s::Shape::Any),
            Shape::JsonSchema(ty) => {
                let function = quote_spanned!(ty.span()=> __s::with_schemars!(
                    "from_json_schema",
                    __s::generate_json_schema::<#ty>
                ));
                quote!(__s::Shape::FromJsonSchema(#function))
            }
            Shape::Optional(inner) => {
                let inner = reference(inner);
                quote!(__s::Shape::Option(#inner))
            }
            Shape::Required(inner) => {
                let inner = reference(inner);
                quote!(__s::Shape::Required(#inner))
            }
            Shape::Converted { read, written } => {
                let (read, written) = (reference(read), reference(written));
                let converted = quote!(__s::Ref::new(&__s::Shape::Converted {
                    read: #read,
                    written: #written,
                }));
                quote!(__s::Shape::Marked(#converted, &[__s::Marker::Hint(__s::Hint::Declared)]))
            }
            Shape::Constant(name) => {
                quote!(__s::Shape::Marked(
                    <str as __s::StructuralSchema>::SHAPE,
                    &[__s::Marker::EnumStrings(&[#name])],
                ))
            }
            Shape::Tuple { members, required } => {
                return self.emit_tuple(
                    members,
                    *required,
                    &Node::new(String::new(), Span::call_site(), Shape::Null),
                );
            }
            Shape::Struct(struct_shape) => self.emit_struct(struct_shape),
            Shape::Enum(tagging, variants) => self.emit_enum(tagging, variants),
        })
    }

    /// Emits a tuple of `members`. Its length limits are appended to the markers of `owner`, so
    /// that the checks find the members inside a single `Marked`.
    fn emit_tuple(&self, members: &[Node], required: usize, owner: &Node) -> ShapeExpr<'static> {
        let (min_items, max_items) = (required as i64, members.len() as i64);
        let members = members.iter().map(|member| self.emit_node(member));
        let markers = owner.markers.iter().map(|marker| &marker.tokens);
        ShapeExpr::Shape(quote! {
            __s::Shape::Marked(
                __s::Ref::new(&__s::Shape::List(
                    __s::Ref::new(&__s::Shape::TupleItems(&[#(#members),*])),
                    __s::Collection::Fixed,
                )),
                &[
                    #(#markers,)*
                    __s::Marker::Count(__s::Count::MIN_ITEMS, #min_items),
                    __s::Marker::Count(__s::Count::MAX_ITEMS, #max_items),
                ],
            )
        })
    }

    fn emit_struct(&self, struct_shape: &Struct) -> TokenStream {
        let mut fields = Vec::new();
        for field in &struct_shape.fields {
            let shape = self.emit_node(&field.node);
            for (index, name) in field.names.iter().enumerate() {
                let flags = combine_flags(&[
                    (FieldFlags::FLATTEN, field.flatten),
                    (FieldFlags::ALIAS, index > 0),
                    (FieldFlags::ALIASED, index < field.names.aliases.len()),
                    (FieldFlags::DEFAULTED, field.defaulted),
                    (FieldFlags::DEFAULT_VALUE, field.default.is_some()),
                    (FieldFlags::SKIP_DESERIALIZING, field.skips_deserializing),
                    (FieldFlags::MAY_SKIP_SERIALIZING, field.may_skip_serializing),
                    (FieldFlags::SKIPS_NONE, field.skips_none),
                    (FieldFlags::METADATA, name == "metadata"),
                    (FieldFlags::DEFAULT_FUNCTION, field.has_default_function),
                    (FieldFlags::CONTAINER_DEFAULT_FUNCTION, field.has_container_default_function),
                    (FieldFlags::LOSSY_SKIP, field.has_lossy_skip),
                    (FieldFlags::CUSTOM_SKIP, field.has_custom_skip),
                    (FieldFlags::SERVER_DEFAULT, field.has_server_default),
                ]);
                let members = match shape {
                    // The common case is one `quote!`, because each interpolated token stream costs
                    // a call into the compiler.
                    ShapeExpr::Of(ty) => {
                        quote! {
                            name: #name, shape: <#ty as __s::StructuralSchema>::SHAPE, flags: #flags
                        }
                    }
                    _ => quote!(name: #name, shape: #shape, flags: #flags),
                };
                fields.push(Group::new(Delimiter::Brace, members));
            }
        }
        let mut docs = Docs::join_members(struct_shape.fields.iter().map(|field| &field.docs));
        for field in &struct_shape.fields {
            if let Some(rust_name) = &field.original_name {
                docs.add_renamed_field(rust_name, &field.names.written);
            }
        }
        let defaults = defaults::expand_defaults_function(struct_shape, self.has_parameters);
        let flags = combine_flags(&[
            (StructFlags::DENIES_UNKNOWN_FIELDS, struct_shape.denies_unknown_fields),
            (StructFlags::FLATTENS, struct_shape.fields.iter().any(|field| field.flatten)),
            (StructFlags::LOSSY, struct_shape.lossy),
        ]);
        quote!(__s::Shape::Struct(__s::Struct {
            fields: &[#(__s::Field #fields),*],
            docs: #docs,
            defaults: #defaults,
            flags: #flags,
        }))
    }

    fn emit_enum(&self, tagging: &Tagging, variants: &[Variant]) -> TokenStream {
        let mut entries = Vec::new();
        for variant in variants {
            let content = match variant.node.shape {
                Shape::Null => quote!(__s::None),
                _ => {
                    let content = self.emit_node(&variant.node);
                    quote!(__s::Some(#content))
                }
            };
            for (index, name) in variant.names.iter().enumerate() {
                let flags = combine_flags(&[
                    (VariantFlags::UNTAGGED, variant.untagged),
                    (VariantFlags::ALIAS, index > 0),
                    (VariantFlags::OTHER, variant.other),
                    (VariantFlags::OPEN, variant.is_open),
                ]);
                entries
                    .push(quote!(__s::Variant { name: #name, content: #content, flags: #flags }));
            }
        }
        let docs = Docs::join_members(variants.iter().map(|variant| &variant.docs));
        let tagging = match tagging {
            Tagging::External => quote!(External),
            Tagging::Internal { tag } => quote!(Internal { tag: #tag }),
            Tagging::Adjacent { tag, content, denies_unknown_fields } => {
                let buffered = content < tag;
                quote!(Adjacent {
                    tag: #tag,
                    content: #content,
                    denies_unknown_fields: #denies_unknown_fields,
                    buffered: #buffered,
                })
            }
        };
        quote!(__s::Shape::Enum(__s::Enum {
            variants: &[#(#entries),*],
            docs: #docs,
            tagging: &__s::Tagging::#tagging,
        }))
    }
}
