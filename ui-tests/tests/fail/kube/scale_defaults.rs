use kube::CustomResource;
use serde::{Deserialize, Serialize};
use structural_schema::StructuralSchema;

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(
    group = "example.com",
    version = "v1",
    kind = "Hidden",
    status = "Status",
    schema = "manual",
)]
#[kube(scale(spec_replicas_path = ".spec.replicas", status_replicas_path = ".status.replicas"))]
struct HiddenSpec {
    #[serde(default)]
    #[structural(no_default)]
    replicas: u16,
}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(
    group = "example.com",
    version = "v1",
    kind = "Skipped",
    status = "Status",
    schema = "manual",
)]
#[kube(scale(spec_replicas_path = ".spec.replicas", status_replicas_path = ".status.replicas"))]
struct SkippedSpec {
    #[serde(default, skip_serializing_if = "is_zero")]
    replicas: u16,
}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(
    group = "example.com",
    version = "v1",
    kind = "Aliased",
    status = "Status",
    schema = "manual",
)]
#[kube(scale(spec_replicas_path = ".spec.replicas", status_replicas_path = ".status.replicas"))]
struct AliasedSpec {
    #[serde(alias = "size")]
    replicas: u16,
}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(
    group = "example.com",
    version = "v1",
    kind = "Grouped",
    status = "Status",
    schema = "manual",
)]
#[kube(scale(spec_replicas_path = ".spec.replicas", status_replicas_path = ".status.replicas"))]
struct GroupedSpec {
    #[serde(flatten)]
    workers: Option<Workers>,
}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(
    group = "example.com",
    version = "v1",
    kind = "Variants",
    status = "Status",
    schema = "manual",
)]
#[kube(scale(spec_replicas_path = ".spec.replicas", status_replicas_path = ".status.replicas"))]
#[serde(tag = "type")]
enum VariantsSpec {
    Fixed(Workers),
    Automatic,
}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(
    group = "example.com",
    version = "v1",
    kind = "Counted",
    status = "Status",
    schema = "manual",
)]
#[kube(scale(spec_replicas_path = ".spec.replicas", status_replicas_path = ".status.replicas"))]
#[structural(max_properties = 1)]
struct CountedSpec {
    #[serde(default)]
    replicas: u16,
}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(
    group = "example.com",
    version = "v1",
    kind = "Parent",
    status = "Status",
    schema = "manual",
)]
#[kube(scale(
    spec_replicas_path = ".spec.workers.replicas",
    status_replicas_path = ".status.replicas",
))]
struct ParentSpec {
    #[serde(default)]
    workers: Workers,
}

// The following types are valid.
#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(
    group = "example.com",
    version = "v1",
    kind = "Stated",
    status = "Status",
    schema = "manual",
)]
#[kube(scale(spec_replicas_path = ".spec.replicas", status_replicas_path = ".status.replicas"))]
struct StatedSpec {
    #[serde(default = "one", skip_serializing_if = "is_zero")]
    replicas: u16,
}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(
    group = "example.com",
    version = "v1",
    kind = "Optional",
    status = "Status",
    schema = "manual",
)]
#[kube(scale(spec_replicas_path = ".spec.replicas", status_replicas_path = ".status.replicas"))]
struct OptionalSpec {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    replicas: Option<u16>,
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug, Default)]
struct Workers {
    #[serde(default)]
    replicas: u16,
    #[serde(skip)]
    _cache: (),
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
struct Status {
    #[serde(default, skip_serializing_if = "is_zero")]
    replicas: u16,
}

fn one() -> u16 {
    1
}

fn is_zero(count: &u16) -> bool {
    *count == 0
}

fn main() {}
