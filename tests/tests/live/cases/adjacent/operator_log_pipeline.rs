//! A log pipeline spec: each `Node` flattens an adjacently tagged enum, whose `Plugin` variant
//! contains arbitrary JSON.
//! example: {"nodes":{"in":{"type":"pod_logs","config":{}},"out":{"inputs":"in","type":"discard"}}}
//! example: {"nodes":{"in":{"type":"pod_logs","config":{"namespaces":{"only":"a"}}},"in2":{"type":"pod_logs","config":{"namespaces":"all"}},"thin":{"inputs":["in","in2"],"type":"sample","config":0.25},"x":{"inputs":"thin","type":"plugin","config":{"module":"m","args":[1,{"a":null}]}},"out":{"inputs":["x"],"type":"http","config":{"url":"https://logs.example/","batch":{"maxEvents":10,"linger":{"secs":1,"nanos":0}}}}},"buffer":{"disk":"1Gi"}}
//! example: {"nodes":{"out":{"type":"http","config":{"url":"https://logs.example/"}}},"buffer":"memory"}

use super::*;
use indexmap::IndexMap;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use std::time::Duration;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    nodes: IndexMap<String, Node>,
    #[serde(default)]
    buffer: BufferType,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct Node {
    #[serde(skip_serializing_if = "Option::is_none")]
    inputs: Option<InputOrList>,
    #[serde(flatten)]
    kind: NodeKind,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum InputOrList { One(String), Many(Vec<String>) }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "type", content = "config", rename_all = "snake_case")]
enum NodeKind {
    PodLogs {
        #[serde(default)]
        namespaces: NamespaceFilter,
    },
    Sample(f64),
    Plugin(serde_json::Value),
    Http {
        url: url::Url,
        #[serde(default)]
        batch: BatchConfig,
    },
    Discard,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq, Default)]
#[serde(rename_all = "snake_case")]
enum NamespaceFilter {
    #[default]
    All,
    Only(String),
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(default, rename_all = "camelCase")]
struct BatchConfig { max_events: usize, linger: Duration }

impl Default for BatchConfig {
    fn default() -> Self { BatchConfig { max_events: 500, linger: Duration::from_millis(250) } }
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq, Default)]
#[serde(rename_all = "snake_case")]
enum BufferType {
    #[default]
    Memory,
    Disk(Quantity),
}
