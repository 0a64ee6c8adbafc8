//! A `PodTemplateSpec` whose labels, named and numeric probe ports, and quantities must not be
//! pruned.
//! example: {"template":{"metadata":{"labels":{"app":"web"},"annotations":{"example.com/scrape":"true"}},"spec":{"containers":[{"name":"web","image":"web:1","ports":[{"containerPort":53},{"containerPort":53,"protocol":"UDP"}],"env":[{"name":"A","value":"1"}],"readinessProbe":{"httpGet":{"port":"http","path":"/"}},"livenessProbe":{"tcpSocket":{"port":8080}},"resources":{"limits":{"cpu":1,"memory":"1Gi"}}}],"volumes":[{"name":"tmp","ephemeral":{"volumeClaimTemplate":{"metadata":{"labels":{"a":"b"}},"spec":{"accessModes":["ReadWriteOnce"]}}}}]}}}
//! example: {"template":{"metadata":{"labels":{"app":"web"}}}}

use super::*;
use k8s_openapi::api::core::v1::PodTemplateSpec;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    template: PodTemplateSpec,
}
