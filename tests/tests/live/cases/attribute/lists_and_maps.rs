//! `list_map_keys`, `list_type`, `map_type`, size limits, and `items(...)` and `values(...)`
//! constraints.
//! example: {"ports":[{"port":53},{"port":53,"protocol":"UDP"}],"zones":["a","b"],"weights":{"a":1}}
//! invalid: {"ports":[]}
//! invalid: {"ports":[{"port":1},{"port":1,"protocol":"TCP"}]}
//! invalid: {"ports":[{"port":1}],"zones":["a","a"]}
//! invalid: {"ports":[{"port":1}],"zones":["a","b","c"]}
//! invalid: {"ports":[{"port":1}],"zones":["long"]}
//! invalid: {"ports":[{"port":1}],"weights":{"a":0}}
//! invalid: {"ports":[{"port":1}],"weights":{"a":1,"b":1}}

use super::*;
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    #[structural(list_map_keys = ["port", "protocol"], min_items = 1)]
    ports: Vec<Port>,
    #[serde(default)]
    #[structural(list_type = "set", max_items = 2, items(max_length = 3))]
    zones: Vec<String>,
    #[serde(default)]
    #[structural(map_type = "atomic", max_properties = 1, values(minimum = 1))]
    weights: BTreeMap<String, u8>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct Port {
    port: u16,
    #[serde(default = "get_default_protocol")]
    protocol: String,
}

fn get_default_protocol() -> String {
    "TCP".into()
}
