use kube::CustomResource;
use serde::{Deserialize, Serialize};
use structural_schema::StructuralSchema;

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(group = "example", version = "V1", kind = "Backup", schema = "manual")]
#[kube(
    plural = "back_ups",
    singular = "backup-",
    shortname = "b-2",
    shortname = "2b",
    category = "",
)]
struct BackupSpec {
    host: String,
}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(
    group = "storage.k8s.io",
    version = "v1",
    kind = "Reserved",
    schema = "manual",
    annotation("team", "storage"),
)]
struct ReservedSpec {}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(group = "storage.k8s.io", version = "v1", kind = "Approved", schema = "manual")]
#[kube(annotation("api-approved.kubernetes.io", "unapproved, experimental"))]
struct ApprovedSpec {}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(group = "cluster.x-k8s.io", version = "v1", kind = "Open", schema = "manual")]
struct OpenSpec {}

fn main() {}
