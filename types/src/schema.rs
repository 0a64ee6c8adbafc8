//! [`Schema`] and the types of its keywords.

use crate::{ListType, MapType, Type, ValidationRule};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use std::collections::BTreeMap;
use std::ops::Not;

/// One node of a CRD's `openAPIV3Schema`, with every keyword that the API server allows there.
///
/// It serializes in a fixed order, and omits every field that is unset, false or empty.
/// Deserialization fails on an unknown keyword, such as `$ref`, so none is lost.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Schema {
    /// A name for the node, which the server publishes in its OpenAPI.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The text that `kubectl explain` shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The JSON type. Absent in junctors, and where a node has several.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub type_: Option<Type>,
    /// A named syntax for strings, or a hint of a number's width.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
    /// Whether null is stored, rather than pruned or rejected.
    #[serde(skip_serializing_if = "Not::not")]
    pub nullable: bool,
    /// The value that the API server inserts if the field is absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<Value>,
    /// The only values allowed.
    #[serde(rename = "enum", skip_serializing_if = "Vec::is_empty")]
    pub enum_: Vec<Value>,

    /// The lower bound of a number.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "serialize_shortest_number")]
    pub minimum: Option<f64>,
    /// Whether `minimum` itself is rejected.
    #[serde(skip_serializing_if = "Not::not")]
    pub exclusive_minimum: bool,
    /// The upper bound of a number.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "serialize_shortest_number")]
    pub maximum: Option<f64>,
    /// Whether `maximum` itself is rejected.
    #[serde(skip_serializing_if = "Not::not")]
    pub exclusive_maximum: bool,
    /// The factor that a number must be a multiple of.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "serialize_shortest_number")]
    pub multiple_of: Option<f64>,

    /// The minimum number of code points in a string.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_length: Option<i64>,
    /// The maximum number of code points in a string.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_length: Option<i64>,
    /// An RE2 expression that must match somewhere in a string.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,

    /// The minimum number of items in a list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_items: Option<i64>,
    /// The maximum number of items in a list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_items: Option<i64>,
    /// Whether items must be unique. The API server rejects `true`: use [`ListType::Set`].
    #[serde(skip_serializing_if = "Not::not")]
    pub unique_items: bool,
    /// The schema of every item of a list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub items: Option<Box<Schema>>,

    /// The minimum number of keys in an object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_properties: Option<i64>,
    /// The maximum number of keys in an object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_properties: Option<i64>,
    /// The keys that an object must have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub required: Vec<String>,
    /// The declared keys of an object. The server prunes the others.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub properties: BTreeMap<String, Schema>,
    /// The schema of a map's values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub additional_properties: Option<AdditionalProperties>,

    /// Branches that must all hold.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub all_of: Vec<Schema>,
    /// Branches of which exactly one must hold.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub one_of: Vec<Schema>,
    /// Branches of which at least one must hold.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub any_of: Vec<Schema>,
    /// A branch that must not hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not: Option<Box<Schema>>,

    /// A sample value, which the server does not check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<Value>,
    /// A link to external documentation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external_docs: Option<ExternalDocs>,

    /// Whether undeclared keys are kept.
    #[serde(rename = "x-kubernetes-preserve-unknown-fields", skip_serializing_if = "Not::not")]
    pub preserve_unknown_fields: bool,
    /// Whether the object is a whole Kubernetes resource, with `apiVersion`, `kind` and `metadata`.
    #[serde(rename = "x-kubernetes-embedded-resource", skip_serializing_if = "Not::not")]
    pub embedded_resource: bool,
    /// Whether the value is an integer or a string.
    #[serde(rename = "x-kubernetes-int-or-string", skip_serializing_if = "Not::not")]
    pub int_or_string: bool,
    /// How server-side apply merges a list.
    #[serde(rename = "x-kubernetes-list-type", skip_serializing_if = "Option::is_none")]
    pub list_type: Option<ListType>,
    /// The fields that identify an item under [`ListType::Map`].
    #[serde(rename = "x-kubernetes-list-map-keys", skip_serializing_if = "Vec::is_empty")]
    pub list_map_keys: Vec<String>,
    /// How server-side apply merges an object.
    #[serde(rename = "x-kubernetes-map-type", skip_serializing_if = "Option::is_none")]
    pub map_type: Option<MapType>,
    /// CEL rules on the value.
    #[serde(rename = "x-kubernetes-validations", skip_serializing_if = "Vec::is_empty")]
    pub validations: Vec<ValidationRule>,
}

/// The value of `additionalProperties`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "`additionalProperties` is neither a boolean nor a schema with known keywords"
)]
pub enum AdditionalProperties {
    /// Whether undeclared keys are allowed at all.
    Allowed(bool),
    /// The schema of every value.
    Schema(Box<Schema>),
}

/// The value of `externalDocs`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExternalDocs {
    /// A description of the linked page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The URL of the page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

/// Serializes an integral `number` as `255` rather than `255.0`. The API server parses both as an
/// `f64`.
fn serialize_shortest_number<S: Serializer>(
    number: &Option<f64>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match *number {
        Some(value) if value.fract() == 0.0 && value.abs() < i64::MAX as f64 => {
            serializer.serialize_i64(value as i64)
        }
        other => other.serialize(serializer),
    }
}
