//! `RawExtension` and the apiextensions `JSON` type, whose contents must not be pruned.
//! example: {"manifests":[{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"c"},"data":{"k":"v"}}],"values":{"a":{"b":[1]}}}
//! example: {"manifests":[],"providerConfig":{"zone":"a","disks":[{"gib":5}]},"values":"text"}

use super::*;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSON;
use k8s_openapi::apimachinery::pkg::runtime::RawExtension;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    manifests: Vec<RawExtension>,
    provider_config: Option<RawExtension>,
    values: JSON,
}
