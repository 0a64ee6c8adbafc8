//! Applying an empty `allow` set and `labels` map must not restore their defaults.
//! example: {"name":"n"}
//! step: apply {"name":"n","allow":["10.0.0.0/8"],"labels":{"a":"b"}}
//! step: apply {"name":"n","allow":[],"labels":{}}

use super::*;

use std::collections::{BTreeMap, BTreeSet};

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    name: String,
    #[serde(default = "get_default_allow_list")]
    allow: BTreeSet<String>,
    #[serde(default = "get_default_labels")]
    labels: BTreeMap<String, String>,
}

fn get_default_allow_list() -> BTreeSet<String> { ["0.0.0.0/0".into()].into() }
fn get_default_labels() -> BTreeMap<String, String> { [("managed".into(), "true".into())].into() }
