use kube::CustomResource;
use serde::{Deserialize, Serialize};
use structural_schema::StructuralSchema;

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Backup", schema = "manual")]
struct BackupSpec {
    keep: Retention,
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
enum Retention {
    Forever,  // keep: Forever
    Days(u8), // keep: {Days: 7}
}
