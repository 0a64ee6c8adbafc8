//! The schema of a Kubernetes CRD as Rust types, with the API server's limits.
//!
//! `structural-schema` builds a [`Schema`] from a serde type, and `structural-schema-check`
//! validates one. This crate contains the definitions that both need.
//!
//! ```
//! use structural_schema_types::{Schema, Step, Type};
//!
//! let name = Schema { type_: Some(Type::String), ..Schema::default() };
//! let items = Some(Box::new(name.clone()));
//! let names = Schema { type_: Some(Type::Array), items, ..Schema::default() };
//! assert_eq!(names.children().collect::<Vec<_>>(), [(Step::Items, &name)]);
//! ```
//!
//! The features `k8s-openapi` (0.29), `k8s-openapi-0_28` and `k8s-openapi-0_27` add the conversion
//! to that crate's `JSONSchemaProps`.

pub mod cel;
#[cfg(feature = "schema")]
mod extensions;
pub mod field_path;
#[doc(hidden)]
pub mod flags;
#[cfg(feature = "schema")]
mod json_schema_props;
mod json_types;
mod keyword_names;
#[cfg(feature = "schema")]
mod metadata;
#[doc(hidden)]
pub mod name_syntax;
#[doc(hidden)]
pub mod pattern_syntax;
#[cfg(feature = "schema")]
mod schema;
pub mod server;
#[cfg(feature = "schema")]
mod traversal;
#[doc(hidden)]
pub mod variant_usage;

pub use json_types::{JsonTypes, Type};
#[cfg(feature = "schema")]
pub use {
    extensions::{ListType, MapType, Reason, ValidationRule},
    metadata::{EmbeddedMetadata, MetadataKind},
    schema::{AdditionalProperties, ExternalDocs, Schema},
    traversal::{Junctor, Step},
};
