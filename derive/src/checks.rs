//! Reports the errors that are detectable from one type's tokens. The runtime's `verify` reports
//! those that involve several types.

use crate::errors::Errors;
use crate::generics::is_generic;
use crate::model::*;
use std::collections::HashMap;
use syn::visit::{self, Visit};

pub fn check_item(item: &Item, errors: &Errors) {
    check_json_schema_loop(item, errors);
    item.body.for_each(&mut |node| {
        check_generic_recursion(item, node, errors);
        match &node.shape {
            Shape::Struct(record) => {
                let keyed = record.fields.iter().filter(|field| !field.flatten);
                check_distinct_names(keyed.map(|field| (&field.names, &field.node)), errors);
                record.fields.iter().for_each(|field| check_field(record, field, errors));
            }
            Shape::Enum(tagging, variants) => {
                let tagged = variants.iter().filter(|variant| !variant.untagged);
                check_distinct_names(tagged.map(|variant| (&variant.names, &variant.node)), errors);
                check_tag(node, tagging, errors);
                variants.iter().for_each(|variant| check_unit_variant(variant, errors));
            }
            _ => {}
        }
    });
}

/// Rejects `json_schema` with `from_json_schema`, because the two impls would be mutually
/// recursive.
fn check_json_schema_loop(item: &Item, errors: &Errors) {
    if let (Some(key), Shape::Declared(schema_override)) = (&item.json_schema, &item.body.shape)
        && matches!(**schema_override, Shape::JsonSchema(_))
    {
        errors.add(
            key.span(),
            "`json_schema` and `from_json_schema` would each take the schema from the other. Keep \
             one",
        );
    }
}

/// Rejects a generic `item` that `node` references. A generic type has no static to break the
/// cycle, so rustc would report a const cycle before the runtime's checks ran.
fn check_generic_recursion(item: &Item, node: &Node, errors: &Errors) {
    struct SelfReferenceFinder<'a>(&'a syn::Ident, Option<proc_macro2::Span>);
    impl Visit<'_> for SelfReferenceFinder<'_> {
        fn visit_type_path(&mut self, ty: &syn::TypePath) {
            let first = &ty.path.segments[0].ident;
            if ty.qself.is_none()
                && ty.path.leading_colon.is_none()
                && ty.path.segments.len() == 1
                && first == self.0
            {
                self.1 = Some(first.span());
            } else if !crate::bounds::is_phantom(ty) {
                visit::visit_type_path(self, ty);
            }
        }
    }
    if !is_generic(&item.generics) {
        return;
    }
    let mut finder = SelfReferenceFinder(&item.ident, None);
    for leaf in node.shape.list_leaves() {
        if let Shape::Rust(ty) = leaf {
            finder.visit_type(ty);
        }
    }
    if let Some(span) = finder.1 {
        let (name, label) = (&item.ident, &node.label);
        errors.add(span, format!(
            "`{name}` contains itself: {label} -> {name}. A CRD schema cannot be recursive, and \
             `unroll` needs a type without parameters on the cycle. Put `#[structural(opaque)]` on \
             this field, or take the parameters off `{name}`"
        ));
    }
}

/// Rejects two `members` with the same serialized name. serde would serialize both and deserialize
/// only the first.
fn check_distinct_names<'a>(
    members: impl Iterator<Item = (&'a SerdeNames, &'a Node)>,
    errors: &Errors,
) {
    let mut owners: HashMap<&str, &str> = HashMap::new();
    for (names, node) in members {
        for name in names.iter() {
            if let Some(first) = owners.insert(name, &node.label) {
                errors.add(
                    node.span,
                    format!(
                        "`{}` and `{first}` both have the name `{name}` in JSON, and serde reads \
                         only one of them. Rename one with `#[serde(rename = \"...\")]`",
                        node.label
                    ),
                );
            }
        }
    }
}

fn check_field(record: &Struct, field: &Field, errors: &Errors) {
    let Node { label, span, .. } = &field.node;
    if record.denies_unknown_fields && field.skips_deserializing {
        errors.add(
            *span,
            format!(
                "serde writes `{label}` but does not read it, so with `deny_unknown_fields` serde \
                 would reject its own output. Remove `deny_unknown_fields`: the API server prunes \
                 unknown fields anyway"
            ),
        );
    }
}

/// Rejects a tag or content key named `metadata`. Those keys need a branch, and the API server
/// allows `metadata` in none.
fn check_tag(node: &Node, tagging: &Tagging, errors: &Errors) {
    let is_metadata = match tagging {
        Tagging::External => false,
        Tagging::Internal { tag } => tag == "metadata",
        Tagging::Adjacent { tag, content, .. } => tag == "metadata" || content == "metadata",
    };
    if is_metadata {
        errors.add(
            node.span,
            format!(
                "the `tag` or `content` of `{}` is called `metadata`, and the API server does not \
                 let a schema tell variants apart by that key. Choose another name, or put \
                 `#[structural(opaque)]` on the enum",
                node.label
            ),
        );
    }
}

fn check_unit_variant(variant: &Variant, errors: &Errors) {
    if let Node { shape: Shape::Null, markers, label, .. } = &variant.node {
        for marker in markers {
            errors.add(marker.span, format!(
                "`{label}` is a unit variant, so there is no value for this attribute to apply to. \
                 Move the attribute to the enum, or remove it. A `description` works here only as \
                 a string literal"
            ));
        }
    }
}
