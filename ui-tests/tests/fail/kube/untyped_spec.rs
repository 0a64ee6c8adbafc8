use kube::CustomResource;
use serde::{Deserialize, Serialize};
use structural_schema::StructuralSchema;

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
struct Status {
    ready: bool,
}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Keep", status = "Status", schema = "manual")]
enum KeepSpec {
    Forever,
    Days(u8),
}

fn main() {}
