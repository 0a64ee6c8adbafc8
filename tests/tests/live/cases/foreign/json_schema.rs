//! Types that implement only `JsonSchema`, with `x-kubernetes-*` extensions and enums on which
//! kube's schema rewriter panics.
//! example: {"route":{"name":"a","keep":"Forever","type":"Redirect","code":301}}
//! example: {"route":{"name":"a","keep":{"Days":3},"type":"Proxy","port":"http","hosts":["a"],"level":"Low"},"spare":null}
//! invalid: {"route":{"name":"a","keep":"Forever","type":"Redirect","code":301,"step":0}}
//! invalid: {"route":{"name":"long","keep":"Forever","type":"Redirect","code":301}}
//! invalid: {"route":{"name":"no","keep":"Forever","type":"Redirect","code":301}}
//! invalid: {"route":{"name":"a","keep":"Forever","type":"Redirect"}}
//! invalid: {"route":{"name":"a","keep":"Forever","type":"Proxy","port":1,"hosts":["a","a"]}}

use super::*;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use schemars::JsonSchema;
use std::collections::BTreeSet;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    #[structural(from_json_schema)]
    route: Route,
    #[structural(from_json_schema, max_items = 2)]
    spare: Option<Vec<Retention>>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
struct Route {
    #[schemars(length(max = 3), extend("x-kubernetes-validations" = [{"rule": "self != 'no'"}]))]
    name: String,
    keep: Retention,
    level: Option<LogLevel>,
    step: Option<std::num::NonZeroI8>,
    #[serde(flatten)]
    action: RouteAction,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
enum Retention { Forever, Days(u32) }

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
enum LogLevel {
    /// The minimum log verbosity.
    Low,
    High,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
#[serde(tag = "type")]
enum RouteAction {
    Redirect { code: u16 },
    Proxy {
        port: IntOrString,
        #[serde(default)]
        hosts: BTreeSet<String>,
    },
}
