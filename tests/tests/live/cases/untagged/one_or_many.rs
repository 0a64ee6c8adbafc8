//! Untagged unions of a value and a list of values, a number and a tuple, and a bool and a settings
//! object.
//! example: {"hosts":"a","routes":{"path":"/"},"ports":80,"metrics":true}
//! example: {"hosts":["a","b"],"routes":[{"path":"/"},{"path":"/x"}],"ports":[80,90],"metrics":{"interval":30}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    hosts: HostOrList,
    routes: RouteOrList,
    ports: PortOrRange,
    metrics: MetricsConfig,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum HostOrList {
    One(String),
    Many(Vec<String>),
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum RouteOrList {
    Several(Vec<Route>),
    Single(Route),
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct Route {
    path: String,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum PortOrRange {
    Exact(u16),
    Span(u16, u16),
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum MetricsConfig {
    Toggle(bool),
    Tuned { interval: u32 },
}
