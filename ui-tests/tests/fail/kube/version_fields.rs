use kube::CustomResource;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Backup", schema = "manual")]
#[kube(printcolumn(name = "", type_ = "text", format = "time", json_path = "spec.host"))]
#[kube(scale(spec_replicas_path = ".spec.replicas", status_replicas_path = ".status.replicas"))]
#[kube(
    selectable = ".spec.m.a",
    selectable = ".spec.m.a",
    selectable = ".spec.m.b",
    selectable = ".spec.m.c",
)]
#[kube(
    selectable = ".spec.m.d",
    selectable = ".spec.m.e",
    selectable = ".spec.m.f",
    selectable = ".spec.m.g",
)]
#[kube(selectable = ".spec.m.h")]
struct BackupSpec {
    m: BTreeMap<String, String>,
}

fn main() {}
