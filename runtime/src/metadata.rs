//! A small stable type for object metadata inside a spec.

use crate::StructuralSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The part of an object's metadata that a template needs.
///
/// These five fields, which controller-gen embeds too, will never change. To hold an `ObjectMeta`
/// and allow only these, put `#[structural(with = MinimalObjectMeta)]` on the field.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, StructuralSchema)]
#[structural(crate = crate, title = "MinimalObjectMeta")]
#[structural(description = "Metadata for an object that is created from this.")]
pub struct MinimalObjectMeta {
    /// The object's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The object's namespace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// Keys and values that selectors match.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub labels: Option<BTreeMap<String, String>>,
    /// Keys and values for tools to read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub annotations: Option<BTreeMap<String, String>>,
    /// What must be cleaned up before the object is deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finalizers: Option<Vec<String>>,
}
