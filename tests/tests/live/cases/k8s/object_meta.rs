//! `ObjectMeta` in a field named `metadata`, in the defaulted field `serviceMeta`, and flattened.
//! example: {"metadata":{},"ingress":{"host":"h"}}
//! example: {"metadata":{"name":"a","namespace":"ns","labels":{"app":"x"},"annotations":{"example.com/k":"v"},"finalizers":["example.com/f"]},"serviceMeta":{"generateName":"svc-","labels":{"a":"b"},"creationTimestamp":null,"ownerReferences":[{"apiVersion":"v1","kind":"ConfigMap","name":"c","uid":"1"}]},"ingress":{"host":"h","annotations":{"k":"v"}}}

use super::*;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    metadata: ObjectMeta,
    #[serde(default)]
    service_meta: ObjectMeta,
    ingress: Ingress,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct Ingress {
    host: String,
    #[serde(flatten)]
    meta: ObjectMeta,
}
