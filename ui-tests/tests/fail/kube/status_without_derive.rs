use kube::CustomResource;
use serde::{Deserialize, Serialize};
use structural_schema::StructuralSchema;

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(
    group = "example.com",
    version = "v1",
    kind = "Backup",
    status = "BackupStatus",
    schema = "manual",
)]
struct BackupSpec {
    name: String,
}

#[derive(Serialize, Deserialize, Clone, Debug)]
struct BackupStatus {
    done: bool,
}

fn main() {}
