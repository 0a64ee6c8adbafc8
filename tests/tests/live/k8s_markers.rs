//! Tests the effect of upstream Kubernetes markers on pod templates, conditions and metadata.

use crate::{assert_rejected_with, install_checked_crd, install_crd_for_spec};
use http::Method;
use k8s_openapi::api::core::v1::PodTemplateSpec;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, ObjectMeta};
use kube::{CustomResource, CustomResourceExt};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use structural_schema::{MinimalObjectMeta, StructuralSchema, schema_for};
use structural_schema_tests::cluster::{
    CRDS_PATH, Cluster, ResourceClient, build_crd_with_spec, wait_until,
};

#[derive(StructuralSchema, Serialize, Deserialize)]
struct Workload {
    template: PodTemplateSpec,
    conditions: Option<Vec<Condition>>,
    #[structural(with = MinimalObjectMeta)]
    service: Option<ObjectMeta>,
}

#[derive(StructuralSchema)]
struct WorkloadWithoutMarkers(
    #[structural(no_upstream_markers)]
    #[allow(dead_code)]
    Workload,
);

#[derive(CustomResource, schemars::JsonSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(group = "upgrade.example.com", version = "v1", kind = "SchemarsWorkload")]
struct SchemarsWorkloadSpec {
    template: PodTemplateSpec,
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn apply_by_two_managers_merges_containers_and_conditions() {
    let cluster = Cluster::get_shared_instance();
    let resources = install_crd_for_spec::<Workload>(&cluster);
    let build_spec = |name: &str| {
        let condition = json!({
            "type": name, "status": "True", "reason": "R", "message": "",
            "lastTransitionTime": "2026-01-02T03:04:05Z",
        });
        json!({"template": {"spec": {"containers": [{"name": name}]}}, "conditions": [condition]})
    };
    resources.apply_spec("one", "first", &build_spec("a")).unwrap();
    let merged: Workload =
        serde_json::from_value(resources.apply_spec("one", "second", &build_spec("b")).unwrap())
            .unwrap();
    assert!(
        merged
            .template
            .spec
            .unwrap()
            .containers
            .iter()
            .map(|container| &container.name)
            .eq(["a", "b"])
    );
    assert!(merged.conditions.unwrap().iter().map(|condition| &condition.type_).eq(["a", "b"]));
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_preserves_go_metadata_and_validates_quantities() {
    let cluster = Cluster::get_shared_instance();
    let resources = install_crd_for_spec::<Workload>(&cluster);
    let spec = json!({
        "template": {
            "metadata": {"creationTimestamp": null, "generateName": "a-", "labels": {"a": "b"}},
        },
    });
    assert_eq!(resources.dry_run_apply(&spec), Ok(spec));
    let pruned = resources
        .dry_run_create(&json!({"template": {}, "service": {"name": "a", "uid": "1"}}))
        .unwrap();
    assert_eq!(pruned["service"], json!({"name": "a"}));
    let create_with_overhead = |cpu: Value| {
        resources.dry_run_create(
            &json!({"template": {"spec": {"containers": [], "overhead": {"cpu": cpu}}}}),
        )
    };
    for quantity in [json!(2), json!("1.5Gi"), json!("-.5"), json!("1e-3"), json!("100m")] {
        create_with_overhead(quantity).unwrap();
    }
    for text in ["", "lots", "1 Gi", "1GB", "1K"] {
        assert_rejected_with(create_with_overhead(json!(text)), "should match");
    }
}

fn build_spec_with_env(env: Value, image: &str) -> Value {
    json!({
        "template": {
            "spec": {
                "containers": [
                    {"name": "c", "image": image, "env": env, "ports": [{"containerPort": 80}]},
                ],
            },
        },
    })
}

fn build_spec_with_duplicate_env(image: &str) -> Value {
    build_spec_with_env(json!([{"name": "A", "value": "1"}, {"name": "A", "value": "2"}]), image)
}

/// Stores an object under the schemars schema of `SchemarsWorkload`, then upgrades the CRD to the
/// schema of `T`.
fn install_and_upgrade_crd<T: StructuralSchema>(cluster: &Cluster) -> ResourceClient<'_> {
    let mut crd = build_crd_with_spec(&schema_for::<T>());
    let schemars_schema = json!(SchemarsWorkload::crd())["spec"]["versions"][0]["schema"].take();
    let derived_schema =
        std::mem::replace(&mut crd["spec"]["versions"][0]["schema"], schemars_schema);
    let resources = install_checked_crd(cluster, &crd);
    resources.apply_spec("stored", "operator", &build_spec_with_duplicate_env("v1")).unwrap();

    let path = format!("{CRDS_PATH}/{}", crd["metadata"]["name"].as_str().unwrap());
    crd["spec"]["versions"][0]["schema"] = derived_schema;
    cluster
        .send_json(Method::PATCH, &format!("{path}?fieldManager=upgrade&force=true"), &crd)
        .into_result()
        .unwrap();
    // Only the schema of `T` declares `service`, so this waits until the upgrade takes effect.
    assert!(wait_until(|| resources
        .dry_run_apply(&json!({"template": {}, "service": {}}))
        .is_ok()));
    resources
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn crd_update_with_markers_adds_defaults_and_rejects_new_duplicates() {
    let cluster = Cluster::get_shared_instance();
    let resources = install_and_upgrade_crd::<Workload>(&cluster);
    let container =
        resources.get_object("stored").unwrap()["spec"]["template"]["spec"]["containers"][0].take();
    assert_eq!(
        (&container["ports"][0]["protocol"], container["env"].as_array().unwrap().len()),
        (&json!("TCP"), 2)
    );
    // An update may keep a stored duplicate key, but a server-side apply may not contain one.
    resources.update_spec("stored", &build_spec_with_duplicate_env("v2")).unwrap();
    assert_rejected_with(
        resources.apply_spec("stored", "operator", &build_spec_with_duplicate_env("v2")),
        "duplicate entries",
    );
    assert_rejected_with(
        resources.dry_run_create(&build_spec_with_duplicate_env("v2")),
        "Duplicate value",
    );
    let unique_env = build_spec_with_env(json!([{"name": "B", "value": "2"}]), "v2");
    resources.apply_spec("stored", "operator", &unique_env).unwrap();
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn crd_update_without_markers_preserves_stored_spec() {
    let cluster = Cluster::get_shared_instance();
    let resources = install_and_upgrade_crd::<WorkloadWithoutMarkers>(&cluster);
    assert_eq!(
        resources.get_object("stored").unwrap()["spec"],
        build_spec_with_duplicate_env("v1")
    );
    assert_eq!(
        resources.apply_spec("stored", "operator", &build_spec_with_duplicate_env("v2")),
        Ok(build_spec_with_duplicate_env("v2"))
    );
    assert_eq!(
        resources.update_spec("stored", &build_spec_with_duplicate_env("v3")),
        Ok(build_spec_with_duplicate_env("v3"))
    );
}
