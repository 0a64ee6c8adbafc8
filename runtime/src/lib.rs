//! Exact Kubernetes CRD schemas from serde types, or a compile error.
//!
//! ```
//! use serde::{Deserialize, Serialize};
//! use structural_schema::{StructuralSchema, schema_for};
//!
//! #[derive(Serialize, Deserialize, StructuralSchema)]
//! enum Retention {
//!     Forever,
//!     Days(u16),
//! }
//!
//! let schema = schema_for::<Retention>();
//! assert_eq!(schema.properties["Days"].maximum, Some(65535.0));
//! ```
//!
//! The [derive](derive@StructuralSchema) has the reference for every attribute, and for use with
//! kube.
//!
//! # Features
//!
//! All are off by default, and none changes an existing schema.
//!
//! | Feature | Adds |
//! |---|---|
//! | `kube` | `#[kube(schema = "manual")]` on a spec makes `crd()` use this crate's schema |
//! | `k8s-openapi` | the types of k8s-openapi 0.29 (kube 5), and conversions to them |
//! | `k8s-openapi-0_28`, `k8s-openapi-0_27` | the same for 0.28 (kube 4) and 0.27 (kube 3) |
//! | `k8s-docs`, `k8s-docs-0_28`, `k8s-docs-0_27` | one of the above, and `upstream_docs` |
//! | `schemars` | `#[structural(from_json_schema)]` and `#[structural(json_schema)]` |
//! | `arrayvec`, `bigdecimal`, `bytes`, `chrono`, `either`, `indexmap` | that crate's types |
//! | `ipnet`, `rust_decimal`, `semver`, `url`, `uuid` | that crate's types |
//! | `smallvec`, `smallvec-2` | the types of smallvec 1, and of smallvec 2 |
//! | `smol_str`, `smol_str-0_2` | the types of smol_str 0.3, and of smol_str 0.2 |
//! | `jiff-1`, `jiff` | the types of jiff 1, and of jiff 0.2, which k8s-openapi uses |

#[macro_use]
mod macros;
#[macro_use]
mod patterns;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;
mod analysis;
#[doc(hidden)]
mod bridge;
mod cel;
#[doc(hidden)]
mod const_str;
pub mod formats;
mod impls;
mod lower;
mod metadata;
pub mod schema;
#[doc(hidden)]
mod shape;
#[doc(hidden)]
mod verify;

pub use metadata::MinimalObjectMeta;
pub use schema::Schema;
// The examples in `derive.md` need kube, so the tests package runs them.
#[cfg_attr(not(doctest), doc = include_str!("derive.md"))]
pub use structural_schema_derive::StructuralSchema;
pub use structural_schema_types::{EmbeddedMetadata, MetadataKind};

/// A type whose JSON has an exact structural schema. [Derive](derive@StructuralSchema) it; it
/// cannot be implemented by hand.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no CRD schema",
    label = "no schema for this type",
    note = "if the type is yours, add `#[derive(StructuralSchema)]` to it",
    note = "if the type is from k8s-openapi, turn on the feature of structural-schema for your \
         version: `k8s-openapi` for 0.29 (kube 5), `k8s-openapi-0_28` (kube 4) or \
         `k8s-openapi-0_27` (kube 3)",
    note = "if the type is from arrayvec, bigdecimal, bytes, chrono, either, indexmap, ipnet, \
         jiff, rust_decimal, semver, smallvec, smol_str, url or uuid, turn on the feature of that \
         name (`jiff-1` for jiff 1, `smallvec-2` for smallvec 2, `smol_str-0_2` for smol_str 0.2)",
    note = "for kube's `Duration`, add `#[structural(with = \
         structural_schema::formats::GoDuration)]` to the field",
    note = "otherwise, on the field, name a type with the same JSON in `#[structural(with = \
         String)]`, use its `JsonSchema` with `#[structural(from_json_schema)]`, or leave it \
         unchecked with `#[structural(opaque)]`"
)]
pub trait StructuralSchema {
    #[doc(hidden)]
    const SHAPE: shape::Ref;
}

/// Returns the schema of `T`.
///
/// A generic `T` is checked when this call is compiled, because its derive does not know the type
/// arguments.
///
/// # Panics
///
/// If a `from_json_schema` field has a schema that cannot be made structural, a hand-written
/// `Deserialize` impl contradicts the type's definition, or a computed `default` or pattern is
/// invalid. The message contains the path.
#[must_use]
pub fn schema_for<T: StructuralSchema + ?Sized>() -> Schema {
    const { verify::check_root(T::SHAPE) };
    lower_or_panic(T::SHAPE, true)
}

/// Lowers `shape` to a schema, and panics on a lowering error. This function is not generic, so
/// that it is compiled once.
fn lower_or_panic(shape: shape::Ref, as_root: bool) -> Schema {
    lower::lower_shape(shape, as_root)
        .unwrap_or_else(|error| panic!("the type has no exact structural schema: {error}"))
}
