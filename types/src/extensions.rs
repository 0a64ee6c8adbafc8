//! The values of the `x-kubernetes-*` keywords.

use serde::{Deserialize, Serialize};

/// How server-side apply merges a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ListType {
    /// One manager owns the whole list. An unmarked list is atomic.
    Atomic,
    /// Items are unique, and field ownership is tracked per item.
    Set,
    /// Items are objects, unique in their keys, and are merged field by field.
    Map,
}

/// How server-side apply merges an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MapType {
    /// Field ownership is tracked per key. An unmarked object is granular.
    Granular,
    /// One manager owns the whole object.
    Atomic,
}

/// One entry of `x-kubernetes-validations`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ValidationRule {
    /// A CEL expression over `self` and `oldSelf` that must be true.
    pub rule: String,
    /// The error message when the rule is false.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// A CEL expression that computes the message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_expression: Option<String>,
    /// The reason in the API server's response.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// The path of the field that the error is reported on, relative to the rule's node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field_path: Option<String>,
    /// Whether the rule also runs without an old value. `oldSelf` is then a CEL optional.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub optional_old_self: Option<bool>,
}

/// The reason that the server gives for a failed rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Reason {
    /// The value is invalid. This is the default.
    #[serde(rename = "FieldValueInvalid")]
    Invalid,
    /// The value may not be set.
    #[serde(rename = "FieldValueForbidden")]
    Forbidden,
    /// A value is missing.
    #[serde(rename = "FieldValueRequired")]
    Required,
    /// The value is repeated.
    #[serde(rename = "FieldValueDuplicate")]
    Duplicate,
}
