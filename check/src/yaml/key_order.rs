//! The order in which keys are serialized. Users commit the output, so a change here needs a
//! changelog entry.

use serde_json::{Map, Value};

/// The role of an object in a document, which determines its key order. List items inherit the
/// context of the list.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum KeyContext {
    Resource,
    Crd,
    CrdSpec,
    Version,
    /// The `schema` of a version.
    Validation,
    Schema,
    Properties,
    Rule,
    /// An object identified by its `name`, such as a printer column.
    Named,
    Data,
}

/// A placeholder for all keys that are not listed, in alphabetical order.
const OTHER_KEYS: &str = "*";

const SCHEMA_KEYS: &[&str] = &[
    "title",
    "description",
    "type",
    "format",
    "nullable",
    "default",
    "enum",
    "minimum",
    "exclusiveMinimum",
    "maximum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
    OTHER_KEYS,
    "required",
    "properties",
    "additionalProperties",
    "items",
    "allOf",
    "oneOf",
    "anyOf",
    "not",
    "x-kubernetes-validations",
];

impl KeyContext {
    pub fn from_document(document: &Value) -> Self {
        if document["kind"] == "CustomResourceDefinition" {
            KeyContext::Crd
        } else {
            KeyContext::Resource
        }
    }

    pub fn enter_field(self, key: &str) -> Self {
        match (self, key) {
            (KeyContext::Resource | KeyContext::Crd, "metadata")
            | (KeyContext::Version, "additionalPrinterColumns") => KeyContext::Named,
            (KeyContext::Crd, "spec") => KeyContext::CrdSpec,
            (KeyContext::CrdSpec, "versions") => KeyContext::Version,
            (KeyContext::Version, "schema") => KeyContext::Validation,
            (KeyContext::Schema, "properties") => KeyContext::Properties,
            (KeyContext::Schema, "x-kubernetes-validations") => KeyContext::Rule,
            (KeyContext::Validation, "openAPIV3Schema")
            | (
                KeyContext::Schema,
                "items" | "additionalProperties" | "allOf" | "oneOf" | "anyOf" | "not",
            )
            | (KeyContext::Properties, _) => KeyContext::Schema,
            _ => KeyContext::Data,
        }
    }

    /// Returns the key order. Short values precede long ones, so that they stay close to the
    /// parent's key.
    fn get_key_order(self) -> &'static [&'static str] {
        match self {
            KeyContext::Resource | KeyContext::Crd => {
                &["apiVersion", "kind", "metadata", OTHER_KEYS, "status"]
            }
            KeyContext::CrdSpec => &["group", "names", "scope", OTHER_KEYS, "versions"],
            KeyContext::Version => &["name", "served", "storage", OTHER_KEYS, "schema"],
            KeyContext::Schema => SCHEMA_KEYS,
            KeyContext::Rule => &["rule", OTHER_KEYS],
            KeyContext::Named => &["name", "namespace", "type", OTHER_KEYS],
            KeyContext::Validation | KeyContext::Properties | KeyContext::Data => &[OTHER_KEYS],
        }
    }

    /// Sorts `fields` independently of the iteration order of `Map`, which depends on the
    /// serde_json features in the user's build.
    pub fn sort_fields(self, fields: &Map<String, Value>) -> Vec<(&String, &Value)> {
        let find_rank =
            |key: &str| self.get_key_order().iter().position(|listed_key| *listed_key == key);
        let mut fields: Vec<_> = fields.iter().collect();
        fields.sort_by_cached_key(|&(key, _)| {
            (find_rank(key).or_else(|| find_rank(OTHER_KEYS)), key)
        });
        fields
    }
}
