//! The k8s-openapi types that have hand-written serde impls.
#![allow(dead_code, reason = "only the schemas of the mirror types are used")]

use super::openapi::apimachinery::pkg::api::resource;
use super::openapi::apimachinery::pkg::apis::meta::v1 as meta;
use super::openapi::apimachinery::pkg::util::intstr;
use super::openapi::{ByteString, ListableResource};
use crate::StructuralSchema;
use crate::shape::{Hint, Marker, Shape};
use serde_json::Value;
use std::collections::BTreeMap;

/// The pattern for base64 text. It replaces the API server's `byte` format, which rejects the empty
/// string. The unused bits of the last character before the padding must be zero.
const BASE64: &str =
    "^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/][AQgw]==|[A-Za-z0-9+/]{2}[AEIMQUYcgkosw048]=)?$";

/// A decimal number, then a binary suffix, a decimal suffix or an exponent.
const QUANTITY: &str =
    r"^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$";

struct QuantityText;

#[derive(StructuralSchema)]
#[structural(crate = crate)]
#[serde(untagged)]
enum Quantity {
    Whole(i64),
    Text(QuantityText),
}

#[derive(StructuralSchema)]
#[structural(crate = crate)]
#[serde(untagged)]
enum IntOrString {
    Int(i32),
    String(String),
}

#[derive(StructuralSchema)]
#[structural(crate = crate)]
#[serde(rename_all = "camelCase")]
struct List<T: ListableResource> {
    #[serde(skip_deserializing)]
    #[structural(enum_values = [T::API_VERSION])]
    api_version: String,
    #[serde(skip_deserializing)]
    #[structural(enum_values = [T::LIST_KIND])]
    kind: String,
    items: Vec<T>,
    #[serde(skip_deserializing)]
    metadata: meta::ListMeta,
}

#[derive(StructuralSchema)]
#[structural(crate = crate)]
#[serde(tag = "type", content = "object", rename_all = "UPPERCASE")]
enum WatchEvent<T> {
    Added(T),
    Deleted(T),
    Modified(T),
    Bookmark { metadata: BookmarkMeta },
    Error(Value),
}

#[derive(StructuralSchema)]
#[structural(crate = crate)]
#[serde(rename_all = "camelCase")]
struct BookmarkMeta {
    annotations: BTreeMap<String, String>,
    resource_version: String,
}

impl_shapes! {
    ByteString => string_shape!("ByteString", Single, pattern: BASE64);
    QuantityText => string_shape!("Quantity", Single, pattern: QUANTITY);
    resource::Quantity => Shape::Marked(Quantity::SHAPE, &[Marker::Hint(Hint::Quantity)]);
    meta::Time => timestamp_shape!("Time", Second);
    meta::MicroTime => timestamp_shape!("MicroTime", Microsecond);
}

impl_same_shape! {
    intstr::IntOrString => IntOrString;
    meta::Patch => Value;
    #[T: StructuralSchema + ListableResource] super::openapi::List<T> => List<T>;
    #[T: StructuralSchema] meta::WatchEvent<T> => WatchEvent<T>;
}
