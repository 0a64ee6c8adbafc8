use kube::CustomResource;
use serde::{Deserialize, Serialize};
use structural_schema::StructuralSchema;

#[derive(
    CustomResource,
    StructuralSchema,
    schemars::JsonSchema,
    Serialize,
    Deserialize,
    Clone,
    Debug,
)]
#[kube(group = "example.com", version = "v1", kind = "Backup")]
#[structural(resource(description = "A backup."))]
struct BackupSpec {
    name: String,
}

fn main() {}
