//! Heuristics on type names that save compile time. They are wrong if a user's type or alias has a
//! name such as `String`. The schema and the checks use the type's shape, so a wrong result never
//! changes a schema: at worst, an error span is less precise, or a default requires `Serialize`.

use crate::model::{Field, Node, Shape, Struct, Tagging};
use syn::{GenericArgument, PathArguments, Type};

/// The maximum number of fields or variants in a type that skips its own checks. A larger type may
/// exceed the schema size limit.
const MAX_MEMBERS: usize = 100;

const SCALARS: [&str; 13] =
    ["String", "bool", "i32", "i64", "u32", "u16", "u64", "u8", "f64", "usize", "f32", "i16", "i8"];

/// Whether all field types of `body` are named like scalars and no check can fail. Such a type
/// compiles faster without a static and checks of its own. If a field type is not a scalar despite
/// its name, the enclosing types check `body`.
pub fn can_skip_checks(body: &Node) -> bool {
    match &body.shape {
        _ if !body.markers.is_empty() => false,
        Shape::Struct(struct_shape) => can_skip_field_checks(struct_shape),
        Shape::Enum(Tagging::External, variants) => {
            variants.len() <= MAX_MEMBERS
                && variants.iter().all(|variant| {
                    let can_skip_content = match &variant.node.shape {
                        Shape::Null => true,
                        Shape::Struct(struct_shape) => {
                            variant.node.markers.is_empty() && can_skip_field_checks(struct_shape)
                        }
                        _ => can_skip_value_checks(&variant.node),
                    };
                    can_skip_content
                        && !variant.untagged
                        && variant.names.iter().all(|name| name != "metadata")
                })
        }
        _ => false,
    }
}

fn can_skip_field_checks(struct_shape: &Struct) -> bool {
    let is_simple_field = |field: &Field| {
        !field.flatten
            && !field.skips_deserializing
            && field.names.aliases.is_empty()
            && field.names.written != "metadata"
    };
    !struct_shape.denies_unknown_fields
        && struct_shape.fields.len() <= MAX_MEMBERS
        && struct_shape
            .fields
            .iter()
            .all(|field| is_simple_field(field) && can_skip_value_checks(&field.node))
}

fn can_skip_value_checks(node: &Node) -> bool {
    node.unroll.is_none() && is_scalar_field(node) && are_limits_satisfiable(node)
}

/// Whether the limits on `node` are literals that some value of its type meets.
fn are_limits_satisfiable(node: &Node) -> bool {
    let Shape::Rust(ty) = &node.shape else { return false };
    let (mut min, mut max) = (0, u32::MAX);
    for marker in node.markers.iter().filter(|marker| marker.key != "pattern") {
        let Some(number) = marker.number else { return false };
        if matches!(marker.key, "minimum" | "maximum") && !is_in_integer_range(ty, number) {
            return false;
        }
        *(if marker.key.starts_with("min") { &mut min } else { &mut max }) = number;
    }
    min <= max
}

/// Whether the type of `node` is named like a primitive type and all its markers are limits that
/// apply to that type.
pub fn is_scalar_field(node: &Node) -> bool {
    let Shape::Rust(ty) = &node.shape else { return false };
    is_primitive_type(ty) && node.markers.iter().all(|marker| is_key_applicable(marker.key, ty))
}

fn is_key_applicable(key: &str, ty: &Type) -> bool {
    match (get_last_segment(strip_option(ty)), key) {
        (Some((name, _)), "min_length" | "max_length" | "pattern") => name == "String",
        (Some((name, _)), "min_items" | "max_items") => name == "Vec",
        (Some((name, _)), "min_size" | "max_size") => name == "String" || name == "Vec",
        (Some((name, None)), "minimum" | "maximum") => name != "String" && name != "bool",
        _ => false,
    }
}

/// Whether `ty` is an integer type whose range includes `number`, or an `Option` of one.
fn is_in_integer_range(ty: &Type, number: u32) -> bool {
    let Some((name, _)) = get_last_segment(strip_option(ty)) else { return false };
    match name.as_str() {
        "u8" => u8::try_from(number).is_ok(),
        "u16" => u16::try_from(number).is_ok(),
        "i32" => i32::try_from(number).is_ok(),
        "u32" | "i64" | "u64" | "usize" => true,
        _ => false,
    }
}

/// Strips one `Option` from `ty`, as the runtime's fast path for limits does.
fn strip_option(ty: &Type) -> &Type {
    match get_last_segment(ty) {
        Some((name, Some(inner))) if name == "Option" => inner,
        _ => ty,
    }
}

/// Returns the last path segment of `ty` and its last type argument.
fn get_last_segment(ty: &Type) -> Option<(String, Option<&Type>)> {
    let Type::Path(path) = ty else { return None };
    let segment = path.path.segments.last()?;
    let argument = match &segment.arguments {
        PathArguments::AngleBracketed(list)
            if let Some(GenericArgument::Type(last)) = list.args.last() =>
        {
            Some(last)
        }
        _ => None,
    };
    Some((segment.ident.to_string(), argument))
}

/// Whether `ty` is named like a scalar, optionally nested in `Option`s, `Vec`s and maps with
/// `String` keys.
pub fn is_primitive_type(ty: &Type) -> bool {
    let Type::Path(path) = ty else { return false };
    let Some(segment) = path.path.segments.last() else { return false };
    let name = segment.ident.to_string();
    let PathArguments::AngleBracketed(list) = &segment.arguments else {
        return SCALARS.contains(&name.as_str());
    };
    match (name.as_str(), list.args.first(), list.args.last()) {
        ("Option" | "Vec", _, Some(GenericArgument::Type(inner))) => is_primitive_type(inner),
        (
            "BTreeMap" | "HashMap",
            Some(GenericArgument::Type(Type::Path(key))),
            Some(GenericArgument::Type(value)),
        ) => key.path.is_ident("String") && is_primitive_type(value),
        _ => false,
    }
}
