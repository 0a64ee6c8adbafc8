use kube::CustomResource;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(rename_all = "camelCase")]
struct Route {
    max_retries: u8,
    #[serde(rename = "namespace")]
    scope: String,
    #[serde(rename = "x-forwarded")]
    x_forwarded: bool,
    #[serde(rename = "2fa")]
    second_factor: bool,
    settings: BTreeMap<String, serde_json::Value>,
}

const TYPO: &str = "self.all(route, route.maxRetris > 0)";

#[derive(StructuralSchema)]
struct Spec {
    #[structural(validation = "self.max_retries > 0")]
    rust_name: Route,
    #[structural(validation = "oldSelf.scope != ''")]
    reserved_word: Option<Route>,
    #[structural(validation = "self['a'].x_forwarded")]
    escaped: BTreeMap<String, Route>,
    #[structural(validation = "self.second_factor")]
    unselectable: Route,
    #[structural(validation = TYPO)]
    constant: Vec<Route>,
    #[structural(validation(rule = "true", message_expression = "self.hostname"))]
    message: Route,
    #[structural(validation = "has(self.settings.debug)")]
    free_form: Route,
}

#[derive(StructuralSchema)]
#[structural(validation = "self.replicas > 0")]
struct Renamed {
    size: u8,
}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Lease", schema = "manual")]
#[kube(validation = "self.metadata.namespace == self.spec.holder")]
struct LeaseSpec {
    holder: String,
}

fn main() {}
