//! Derives the variables of a Cluster API `ClusterClass` from Rust types, checks them, and prints
//! the class.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use structural_schema::{StructuralSchema, schema_for};
use structural_schema_check::{Violations, cluster_api};

/// The machines of a node pool.
#[derive(StructuralSchema, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct MachinePool {
    #[structural(pattern = "^[a-z0-9.]+$", example = "m5.large")]
    instance_type: String,
    #[serde(default = "get_default_disk_gib")]
    #[structural(minimum = 20)]
    disk_gib: u16,
    zones: Option<Vec<String>>,
}

fn get_default_disk_gib() -> u16 {
    80
}

/// The network access policy of the API server.
#[derive(StructuralSchema, Serialize, Deserialize)]
#[serde(tag = "mode")]
enum ApiServerAccess {
    Private,
    Public { allow: Vec<String> },
}

fn main() -> Result<(), Violations> {
    let variables = [
        ("machines", cluster_api::convert(&schema_for::<MachinePool>())?),
        ("access", cluster_api::convert(&schema_for::<ApiServerAccess>())?),
    ];
    cluster_api::variables(variables.iter().map(|(name, schema)| (name, schema)))?;

    let build_template_ref = |group: &str, kind: &str| {
        json!({
            "templateRef": {
                "apiVersion": format!("{group}.cluster.x-k8s.io/v1beta2"), "kind": kind,
                "name": "standard",
            },
        })
    };
    let variables: Value = variables
        .iter()
        .map(|(name, schema)| {
            json!({
                "name": name, "required": true, "schema": {"openAPIV3Schema": schema},
            })
        })
        .collect();
    let class = json!({
        "apiVersion": "cluster.x-k8s.io/v1beta2",
        "kind": "ClusterClass",
        "metadata": {"name": "standard", "namespace": "default"},
        "spec": {
            "infrastructure": build_template_ref("infrastructure", "DockerClusterTemplate"),
            "controlPlane": build_template_ref("controlplane", "KubeadmControlPlaneTemplate"),
            "variables": variables,
        },
    });
    print!("{}", serde_saphyr::to_string(&class).expect("a JSON value serializes as YAML"));
    Ok(())
}
