//! An autoscaler spec: two tagged enums flattened into each `Metric`, container defaults, aliases
//! and a flattened catch-all map.
//! example: {"target":{"kind":"Deployment","name":"web"},"maxReplicas":5,"metrics":[{"source":"Cpu","goal":"Percent","value":70}]}
//! example: {"target":{"apiGroup":"apps","kind":"StatefulSet","name":"db"},"min":0,"max":9,"metrics":[{"source":"Queue","name":"jobs","goal":"Amount","value":"30"},{"source":"Plugin","plugin":{"name":"p","query":"up","step":"5s"},"goal":"Band","value":[0.5,0.8]}],"behavior":{"up":{"step":"50%"},"down":{"cooldownSeconds":600,"step":1}},"windows":{"Sat":[0,6],"Sun":[0,23]}}

use super::*;
use k8s_openapi::api::core::v1::TypedLocalObjectReference;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    target: TypedLocalObjectReference,
    #[serde(flatten)]
    bounds: ReplicaBounds,
    metrics: Vec<Metric>,
    #[serde(default)]
    behavior: ScalingBehavior,
    #[serde(default)]
    windows: BTreeMap<Weekday, (u8, u8)>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
struct ReplicaBounds {
    #[serde(alias = "min", default = "get_default_min_replicas")]
    min_replicas: u32,
    #[serde(alias = "max")]
    max_replicas: u32,
}

fn get_default_min_replicas() -> u32 { 1 }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct Metric {
    #[serde(flatten)]
    source: MetricSource,
    #[serde(flatten)]
    goal: MetricTarget,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "source")]
enum MetricSource { Cpu, Queue { name: String }, Plugin { plugin: Plugin } }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct Plugin {
    name: String,
    #[serde(flatten)]
    options: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "goal", content = "value")]
enum MetricTarget { Percent(u8), Amount(Quantity), Band(f64, f64) }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq, Default)]
#[serde(default)]
struct ScalingBehavior { up: ScalingPolicy, down: ScalingPolicy }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq, Default)]
#[serde(default, rename_all = "camelCase")]
struct ScalingPolicy { cooldown_seconds: u32, step: Option<IntOrString> }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Weekday { Sat, Sun }
