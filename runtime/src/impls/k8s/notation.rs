//! The macros and constants that the generated table uses.

use crate::schema::{ListType, MapType};
use crate::shape::{Field, FieldFlags, Hint, Literal, Marker, Number};

pub use Literal::Text;

/// Implements `StructuralSchema` for the types of `$module`. Each entry has one of these forms:
///
/// - `struct Name [markers] { "required": Type [markers], "optional"? Type [markers] }`
/// - `json Name {}`, for a type that accepts any JSON
/// - `recursive Name {}`, for a recursive type
macro_rules! impl_type_table {
    ($module:path: $($form:ident $name:ident $([$($markers:expr),*])? { $($fields:tt)* })*) => {
        const _: () = {
            #[allow(unused_imports)]
            use $module as module;
            #[allow(unused_imports)]
            use module::*;
            $(
                impl crate::StructuralSchema for $name {
                    const SHAPE: crate::shape::Ref =
                        entry_shape!($form $module, $name [$($($markers),*)?] $($fields)*);
                }
            )*
        };
    };
}

macro_rules! entry_shape {
    (json $module:path, $name:ident []) => {
        crate::shape::Ref::new(&named_shape!(
            $name,
            type_id!($module, $name),
            Wrapper,
            crate::shape::Shape::Any
        ))
    };
    (recursive $module:path, $name:ident []) => {
        crate::shape::Ref::new(&crate::shape::Shape::Named(
            &crate::shape::NamedType::without_schema(stringify!($name), u64::MAX),
        ))
    };
    (
        struct $module:path, $name:ident [$($marker:expr),*]
        $($key:tt $presence:tt $type:ty $([$($hint:expr),*])?),*
    ) => {{
        static SUMMARY: crate::shape::summary::Summary =
            crate::analysis::traversal::summarize_type(crate::shape::Ref::from_static(&SHAPE));
        static SHAPE: crate::shape::Shape = named_shape!(
            $name,
            type_id!($module, $name),
            Composite(&SUMMARY),
            crate::shape::Shape::Marked(
                crate::shape::Ref::new(&crate::shape::Shape::Struct(crate::shape::Struct {
                    fields: &[$(crate::shape::Field {
                        name: $key,
                        shape: field_shape!($type $(, $($hint),*)?),
                        flags: presence_flags!($presence) | key_flags!($key),
                    }),*],
                    docs: "",
                    defaults: None,
                    flags: 0,
                })),
                markers!($name $(, $marker)*),
            )
        );
        crate::shape::Ref::from_static(&SHAPE)
    }};
}

/// Expands to the markers of `$name`, plus a hint with the function that returns its upstream
/// descriptions.
macro_rules! with_docs {
    ($name:ident $(, $marker:expr)*) => {
        &[
            $($marker,)*
            crate::shape::Marker::Hint(crate::shape::Hint::Docs(
                <$name as schemars::JsonSchema>::json_schema,
            )),
        ]
    };
}

macro_rules! without_docs {
    ($name:ident $(, $marker:expr)*) => { &[$($marker),*] };
}

macro_rules! always {
    ($($table:tt)*) => { $($table)* };
}

macro_rules! never {
    ($($table:tt)*) => {};
}

pub(super) use {always, never, with_docs, without_docs};

macro_rules! named_shape {
    ($name:ident, $id:expr, $instance:ident $(($summary:expr))?, $body:expr) => {
        crate::shape::Shape::Named(&crate::shape::NamedType {
            name: stringify!($name),
            docs: "",
            id: $id,
            module: RELEASE,
            instance: crate::shape::Instance::$instance $(($summary))?,
            verify_deserialize: crate::shape::skip_verification,
            body: $body,
        })
    };
}

macro_rules! type_id {
    ($module:path, $name:ident) => {
        crate::const_str::hash_string(0, concat!(stringify!($module), stringify!($name)))
            | crate::shape::NamedType::FROM_TABLE
    };
}

macro_rules! field_shape {
    ($type:ty) => { <$type as crate::StructuralSchema>::SHAPE };
    ($type:ty, $($hint:expr),*) => {
        crate::shape::Ref::new(&crate::shape::Shape::Marked(field_shape!($type), &[$($hint),*]))
    };
}

macro_rules! presence_flags {
    (:) => {
        0
    };
    (?) => {
        OPTIONAL
    };
}

macro_rules! key_flags {
    ("metadata") => {
        crate::shape::FieldFlags::METADATA
    };
    ($other:literal) => {
        0
    };
}

/// The flags of an optional field. It is not nullable, as upstream, because k8s-openapi omits a
/// `None`.
pub const OPTIONAL: u16 =
    FieldFlags::DEFAULTED | FieldFlags::MAY_SKIP_SERIALIZING | FieldFlags::SKIPS_NONE;

pub const ATOMIC: Marker = Marker::Hint(Hint::MapType(MapType::Atomic));
pub const GRANULAR: Marker = Marker::Hint(Hint::MapType(MapType::Granular));
pub const ATOMIC_LIST: Marker = Marker::Hint(Hint::ListType(ListType::Atomic));
pub const SET: Marker = Marker::Hint(Hint::ListType(ListType::Set));

pub const fn set_list_keys(keys: &'static [&'static str]) -> Marker {
    Marker::Hint(Hint::ListMapKeys(keys))
}

pub const fn set_item_keys(keys: &'static [&'static str]) -> Marker {
    Marker::Hint(Hint::ItemKeys(keys))
}

pub const fn set_default(value: &'static Literal) -> Marker {
    Marker::Hint(Hint::Default { value, only_as_key: false })
}

pub const fn set_key_default(value: &'static Literal) -> Marker {
    Marker::Hint(Hint::Default { value, only_as_key: true })
}

pub const ONE: Literal = Literal::Number(Number::new(1.0, 1, size_of::<i32>()));

pub const fn require_constant(constant: &'static [&'static str; 1]) -> Marker {
    Marker::EnumStrings(constant)
}

pub const fn set_title(title: &'static str) -> Marker {
    Marker::Title(title)
}
