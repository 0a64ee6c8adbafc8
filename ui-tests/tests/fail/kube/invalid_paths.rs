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
#[kube(printcolumn(name = "Done", type_ = "string", json_path = ".status.finished_at"))]
#[kube(printcolumn = r#"{"name": "Host", "type": "string", "jsonPath": ".spec.host.name"}"#)]
#[kube(scale(spec_replicas_path = ".spec.replicas", status_replicas_path = ".status.copies"))]
#[kube(selectable = ".spec.zones")]
#[kube(selectable = ".metadata.name")]
struct BackupSpec {
    host: String,
    zones: Vec<String>,
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[serde(rename_all = "camelCase")]
struct BackupStatus {
    finished_at: String,
    copies: u16,
}

fn main() {}
