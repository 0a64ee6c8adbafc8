//! `IndexMap` with string and struct values, and `IndexSet<String>`.
//! example: {"headers":{"b":"2","a":"1"},"stages":{"build":{"image":"i"}},"order":["b","a"]}
//! example: {"headers":{},"stages":{},"order":[]}

use super::*;
use indexmap::{IndexMap, IndexSet};

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    headers: IndexMap<String, String>,
    stages: IndexMap<String, PipelineStage>,
    order: IndexSet<String>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct PipelineStage { image: String }
