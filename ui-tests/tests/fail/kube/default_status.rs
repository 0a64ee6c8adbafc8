use kube::CustomResource;
use serde::{Deserialize, Serialize};
use structural_schema::StructuralSchema;

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
struct Status {
    ready: bool,
}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Plain", schema = "manual")]
#[structural(resource(default_status))]
struct PlainSpec {}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Job", status = "Status", schema = "manual")]
#[structural(resource(default_status))]
struct JobSpec {}

#[derive(StructuralSchema)]
#[structural(resource(default_status))]
struct CustomRoot {
    status: Status,
}

fn main() {}
