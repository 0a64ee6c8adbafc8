//! A struct whose only field is a flattened `BTreeMap` of structs.
//! example: {"web":{"replicas":2},"worker":{"replicas":5}}
//! example: {}

use super::*;
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    #[serde(flatten)]
    groups: BTreeMap<String, ReplicaGroup>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct ReplicaGroup { replicas: i32 }
