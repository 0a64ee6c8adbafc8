use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::CustomResource;
use serde::{Deserialize, Serialize};
use structural_schema::StructuralSchema;

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Pool", status = "Status", schema = "manual")]
#[kube(scale(
    spec_replicas_path = ".spec.replicas",
    status_replicas_path = ".status.load",
    label_selector_path = ".spec.selector",
))]
struct PoolSpec {
    replicas: Option<i32>,
    selector: LabelSelector,
}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Fleet", status = "Status", schema = "manual")]
#[kube(scale(
    spec_replicas_path = ".spec.size.Fixed",
    status_replicas_path = ".status.zones[0]",
    label_selector_path = ".status.selector",
))]
struct FleetSpec {
    size: Size,
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
enum Size {
    Automatic,
    Fixed(u16),
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
struct Status {
    load: f64,
    zones: Vec<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    selector: Option<Option<String>>,
}

fn main() {}
