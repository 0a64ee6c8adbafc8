use kube::CustomResource;
use serde::{Deserialize, Serialize};
use structural_schema::StructuralSchema;

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Back_up", schema = "manual")]
#[kube(root = "Unselectable")]
struct InvalidSpec {}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(
    group = "example.com",
    version = "v1",
    kind = "Aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
    schema = "manual",
)]
struct LongSpec {}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Plural", schema = "manual")]
#[kube(singular = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa")]
struct PluralSpec {}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(
    group = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.io",
    version = "v1",
    kind = "Name",
    schema = "manual",
)]
struct NameSpec {}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Labelled", schema = "manual")]
#[kube(label("Example.com/team", "a b"), label("example.com/tier", ""))]
#[kube(annotation("my note", "a b"), annotation("Example.com/Note", "a b"))]
#[kube(deprecated = "")]
struct LabelledSpec {}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(group = "storage.k8s.io", version = "v1", kind = "Unapproved", schema = "manual")]
#[kube(annotation("api-approved.kubernetes.io", "pending"))]
struct UnapprovedSpec {}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(group = "storage.k8s.io", version = "v1", kind = "Approved", schema = "manual")]
#[kube(annotation(
    "api-approved.kubernetes.io",
    "https://github.com/kubernetes/enhancements/pull/1",
))]
struct ApprovedSpec {}

fn main() {}
