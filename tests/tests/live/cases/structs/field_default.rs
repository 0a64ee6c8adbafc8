//! Field defaults from `Default` and from functions, for scalars, lists, maps, enums and an
//! `Option`.
//! example: {}
//! example: {"replicas":5,"paused":true,"zones":["b"],"labels":{"a":"b"},"policy":"Delete","storageClass":"fast"}
//! example: {"storageClass":null}

use super::*;
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    #[serde(default = "Spec::get_default_replicas")]
    replicas: i32,
    #[serde(default)]
    paused: bool,
    #[serde(default = "get_default_zones")]
    zones: Vec<String>,
    #[serde(default)]
    labels: BTreeMap<String, String>,
    #[serde(default)]
    policy: ReclaimPolicy,
    #[serde(default = "get_default_class")]
    storage_class: Option<String>,
}

impl Spec {
    fn get_default_replicas() -> i32 { 3 }
}

fn get_default_zones() -> Vec<String> { vec!["a".into()] }
fn get_default_class() -> Option<String> { Some("standard".into()) }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq, Default)]
enum ReclaimPolicy {
    #[default]
    Retain,
    Delete,
}
