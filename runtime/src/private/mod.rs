//! The items that generated code references as `__s`. They may change in any release.

mod deserialize_probe;
mod foreign_attributes;
mod trait_probe;

pub use crate::StructuralSchema;
pub use crate::analysis::traversal::summarize_type;
#[cfg(feature = "schemars")]
pub use crate::bridge::json_schema::{format_schema_id, generate_json_schema};
#[cfg(any(feature = "kube", feature = "schemars"))]
pub use crate::bridge::kube_rewriter::{generate_nested_json, generate_root_json};
pub use crate::cel::uses_old_self;
pub use crate::const_str::mix_hash;
pub use crate::shape::identity::hash_markers;
pub use crate::shape::summary::Summary;
pub use crate::shape::{
    Bound, Collection, Computed, Count, Defaults, Discriminant, Enum, ExternalDocs, Field, Hint,
    Instance, JsonTypes, Literal, Marker, NamedType, Number, Presence, Ref, Resource, Rule, STUB,
    ServerDefault, Shape, Struct, Tagging, Variant, skip_verification,
};
pub use crate::verify::error::deferred::{raise_or_defer_error, raise_remaining};
pub use crate::verify::paths::kube::{PathUse, check_path};
pub use crate::verify::pattern::check_pattern;
pub use crate::verify::rules::find_rule_error;
pub use crate::verify::{check_markers, check_named_type};
pub use crate::{
    __kube_root as kube_root, __require_json_schema as require_json_schema,
    __upstream_docs as upstream_docs, __with_schemars as with_schemars,
};
pub use deserialize_probe::{DeserializeProbe, GenericType, SkipProbe};
pub use foreign_attributes::{IP_PATTERN, LengthOf, escape_pattern};
#[cfg(feature = "schemars")]
pub use schemars;
pub use serde::Serialize;
pub use serde_json::value::Serializer as ValueSerializer;
pub use serde_json::{Value, json};
pub use std::borrow::Cow;
pub use std::option::Option::{None, Some};
pub use std::{concat, module_path};
pub use trait_probe::{
    Constant, DefaultStatus, TraitFallback, TraitProbe, push_declared, push_default, push_result,
    push_value, select_optional_shape, to_json,
};

/// The attributes that kube may put on the root that it generates.
pub mod root_attributes {
    pub use structural_schema_derive::x_kube;
}
