//! Maps with `String`, newtype and `IpAddr` keys, whose values are structs with defaults, lists and
//! maps.
//! example: {"pools":{"small":{"size":1},"big":{"size":9,"spot":true}},"routes":{"a":["x","y"]},"files":{"app.ini":{"k":"v"}},"quotas":{"team-a":5},"names":{"10.0.0.1":"gw"}}
//! example: {"pools":{},"routes":{},"files":{},"quotas":{},"names":{}}

use super::*;
use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    pools: BTreeMap<String, NodePool>,
    routes: HashMap<String, Vec<String>>,
    files: BTreeMap<String, BTreeMap<String, String>>,
    quotas: BTreeMap<TeamName, i32>,
    #[structural(max_properties = 64)]
    names: BTreeMap<IpAddr, String>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct NodePool {
    size: i32,
    #[serde(default)]
    spot: bool,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct TeamName(String);
