//! Maps with `u16` and `i32` keys, which serialize as decimal strings.
//! example: {"errorPages":{"404":"missing.html","503":"busy.html"},"priorities":{"-1":{"queue":"low"},"10":{"queue":"high"}}}
//! example: {"errorPages":{},"priorities":{}}

use super::*;
use std::collections::{BTreeMap, HashMap};

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    error_pages: BTreeMap<u16, String>,
    priorities: HashMap<i32, PriorityQueue>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct PriorityQueue { queue: String }
