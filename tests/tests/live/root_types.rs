//! Tests root types: each form of `#[derive(CustomResource)]`, and roots defined without kube.

use crate::{assert_rejected_with, install_checked_crd};
use http::Method;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::{CustomResource, CustomResourceExt};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use structural_schema::{StructuralSchema, schema_for};
use structural_schema_tests::cluster::{
    ApiError, Cluster, ResourceClient, build_crd_with_root, build_crd_with_spec,
};

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(
    group = "roots.example.com",
    version = "v1",
    kind = "Job",
    root = "JobV1",
    status = "JobStatus",
    schema = "manual"
)]
#[kube(doc = "A job.", selectable = ".spec.runner", shortname = "jb")]
#[kube(scale(spec_replicas_path = ".spec.shards", status_replicas_path = ".status.done"))]
#[kube(printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"))]
#[kube(printcolumn(name = "Note", type_ = "string", json_path = ".status.extra.any.thing"))]
#[kube(printcolumn(
    name = "First",
    type_ = "boolean",
    json_path = ".status.steps[?(@.name=='a')].state"
))]
#[structural(resource(
    name(max_length = 63),
    validation(
        rule = "self.metadata.name.startsWith(self.spec.runner.lowerAscii())",
        message = "misnamed",
        field_path = ".metadata.name"
    )
))]
#[serde(tag = "runner")]
enum JobSpec {
    Single,
    Sharded { shards: u16 },
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
struct JobStatus {
    done: u16,
    extra: Option<Value>,
    steps: Option<Vec<String>>,
}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(
    group = "roots.example.com",
    version = "v2",
    kind = "Job",
    root = "JobV2",
    schema = "manual"
)]
#[kube(crates(kube_core = "kube::core", schemars = "schemars"))]
struct JobV2Spec {
    shards: u16,
}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(group = "roots.example.com", version = "v1", kind = "Class", no_spec, schema = "manual")]
#[structural(at_most_one_of = ["zone", "region"])]
struct ClassFields {
    zone: Option<String>,
    region: Option<String>,
    #[serde(flatten)]
    driver: StorageDriver,
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[serde(tag = "driver", content = "options")]
enum StorageDriver {
    Nfs { server: String },
    Plugin(Value),
}

#[derive(StructuralSchema, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[structural(resource(name(pattern = "^own"), description = "No kube."))]
struct CustomRoot {
    api_version: String,
    kind: String,
    metadata: ObjectMeta,
    spec: TemplateSpec,
    status: Option<JobStatus>,
}

#[derive(StructuralSchema, Serialize, Deserialize)]
struct TemplateSpec {
    template: Option<JobV2>,
}

fn assert_crd_has_derived_schema<T: CustomResourceExt + StructuralSchema>() {
    assert_eq!(
        T::crd().spec.versions.remove(0).schema.unwrap().open_api_v3_schema,
        Some(schema_for::<T>().into())
    );
}

fn merge_job_crds() -> CustomResourceDefinition {
    kube::core::crd::merge_crds(vec![JobV1::crd(), JobV2::crd()], "v1").unwrap()
}

fn create_object(
    resources: &ResourceClient,
    name: &str,
    mut fields: Value,
) -> Result<Value, ApiError> {
    (fields["apiVersion"], fields["kind"]) = (json!(resources.api_version), json!(resources.kind));
    fields["metadata"] = json!({"name": name, "labels": {"a": "b"}});
    resources.cluster.send_json(Method::POST, &resources.path, &fields).into_result()
}

#[test]
fn crd_contains_derived_schema_unchanged() {
    assert_crd_has_derived_schema::<JobV1>();
    assert_crd_has_derived_schema::<JobV2>();
    assert_crd_has_derived_schema::<Class>();
    assert_eq!(schema_for::<JobV1>().description.as_deref(), Some("A job."));
    let versions = merge_job_crds()
        .spec
        .versions
        .into_iter()
        .map(|version| version.schema.unwrap().open_api_v3_schema.unwrap());
    assert_eq!(
        versions.collect::<Vec<_>>(),
        [schema_for::<JobV1>().into(), schema_for::<JobV2>().into()]
    );
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_enforces_scale_and_name_rule_of_enum_spec_with_two_versions() {
    let cluster = Cluster::get_shared_instance();
    let mut crd = merge_job_crds();
    // Releases before 1.31 do not support `selectableFields`.
    if cluster.get_minor_version() < 31 {
        crd.spec.versions.iter_mut().for_each(|version| version.selectable_fields = None);
    }
    let jobs = install_checked_crd(&cluster, &crd);
    jobs.apply_spec("sharded-1", "test", &JobSpec::Sharded { shards: 3 }).unwrap();
    assert_eq!(
        cluster.send_get(&format!("{}/sharded-1/scale", jobs.path)).body["spec"]["replicas"],
        3
    );
    assert_rejected_with(jobs.apply_spec("sharded-2", "test", &JobSpec::Single), "misnamed");
}

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(
    group = "roots.example.com",
    version = "v1",
    kind = "Pool",
    status = "JobStatus",
    schema = "manual"
)]
#[kube(scale(
    spec_replicas_path = ".spec.workers.replicas",
    status_replicas_path = ".status.done",
    label_selector_path = ".spec.selector"
))]
struct PoolSpec {
    workers: Option<WorkerConfig>,
    #[serde(skip_serializing_if = "Option::is_none")]
    selector: Option<String>,
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
struct WorkerConfig {
    #[serde(skip_serializing_if = "Option::is_none")]
    replicas: Option<i32>,
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_accepts_absent_scale_path_and_rejects_null_or_wrong_type() {
    let cluster = Cluster::get_shared_instance();
    let pools = install_checked_crd(&cluster, &Pool::crd());
    for workers in
        [None, Some(WorkerConfig { replicas: None }), Some(WorkerConfig { replicas: Some(2) })]
    {
        let spec = PoolSpec { workers, selector: None };
        assert_eq!(pools.dry_run_apply(&spec), Ok(json!(spec)));
    }

    // The server rejects these values even if the schema accepts any JSON, which is why the derive
    // reports compile errors for such paths.
    let mut crd = build_crd_with_spec(&schema_for::<Value>());
    crd["spec"]["versions"][0]["subresources"] = json!(Pool::crd().spec.versions[0].subresources);
    let untyped = install_checked_crd(&cluster, &crd);
    for workers in [
        json!({"replicas": null}),
        json!({"replicas": 1.5}),
        json!({"replicas": "1"}),
        json!("Automatic"),
    ] {
        assert_rejected_with(
            untyped.dry_run_create(&json!({"workers": workers})),
            ".spec.workers.replicas",
        );
    }
    for selector in [json!(null), json!({"matchLabels": {}})] {
        assert_rejected_with(
            untyped.dry_run_create(&json!({"selector": selector})),
            ".spec.selector",
        );
    }
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_validates_root_fields_of_no_spec_resource() {
    let cluster = Cluster::get_shared_instance();
    let classes = install_checked_crd(&cluster, &Class::crd());
    let stored = create_object(
        &classes,
        "a",
        json!({"zone": "z", "driver": "Plugin", "options": {"server": [1]}}),
    )
    .unwrap();
    assert_eq!(stored["options"], json!({"server": [1]}));
    serde_json::from_value::<Class>(stored).unwrap();
    assert_rejected_with(
        create_object(&classes, "b", json!({"driver": "Nfs", "options": {"server": [1]}})),
        "options.server",
    );
    assert_rejected_with(
        create_object(
            &classes,
            "b",
            json!({"zone": "z", "region": "r", "driver": "Plugin", "options": 1}),
        ),
        "at most one",
    );
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_preserves_resource_embedded_in_custom_root() {
    let cluster = Cluster::get_shared_instance();
    let custom_roots =
        install_checked_crd(&cluster, &build_crd_with_root(&schema_for::<CustomRoot>()));
    let template = JobV2::new("inner", JobV2Spec { shards: 1 });
    let custom_root: CustomRoot = serde_json::from_value(
        create_object(&custom_roots, "own", json!({"spec": {"template": template}})).unwrap(),
    )
    .unwrap();
    assert_eq!(custom_root.metadata.labels.unwrap()["a"], "b");
    assert_eq!(custom_root.spec.template.unwrap().metadata.name.unwrap(), "inner");
    assert_rejected_with(
        create_object(&custom_roots, "other", json!({"spec": {}})),
        "metadata.name",
    );

    let template_specs =
        install_checked_crd(&cluster, &build_crd_with_spec(&schema_for::<TemplateSpec>()));
    assert_eq!(
        template_specs.dry_run_apply(&json!({"template": template})),
        Ok(json!({"template": template}))
    );
}

#[derive(StructuralSchema)]
struct JobListSpec {
    #[expect(dead_code, reason = "only the schemas of the types are used")]
    #[structural(max_items = 10)]
    jobs: Vec<JobV1>,
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_requires_metadata_and_limits_name_length_of_nested_resource() {
    let cluster = Cluster::get_shared_instance();
    let template_specs =
        install_checked_crd(&cluster, &build_crd_with_spec(&schema_for::<TemplateSpec>()));
    let mut template =
        json!(JobV2 { metadata: ObjectMeta::default(), spec: JobV2Spec { shards: 1 } });
    assert_eq!(
        template_specs.dry_run_apply(&json!({"template": template})).unwrap()["template"],
        template
    );
    template.as_object_mut().unwrap().remove("metadata");
    assert_rejected_with(
        template_specs.dry_run_create(&json!({"template": template})),
        "spec.template.metadata: Required",
    );

    let templates =
        install_checked_crd(&cluster, &build_crd_with_spec(&schema_for::<JobListSpec>()));
    let mut job = JobV1::new("single", JobSpec::Single);
    job.metadata.labels = Some([("a".into(), "b".into())].into());
    assert_eq!(templates.dry_run_apply(&json!({"jobs": [job]})), Ok(json!({"jobs": [job]})));
    job.metadata.name = Some("single".repeat(11));
    assert_rejected_with(
        templates.dry_run_create(&json!({"jobs": [job]})),
        "spec.jobs[0].metadata.name: Too long",
    );
}

#[derive(StructuralSchema)]
#[structural(resource(name(max_length = 5)))]
#[serde(tag = "store")]
#[expect(dead_code, reason = "only the schemas of the types are used")]
enum StorageBackend {
    Bucket { url: String },
    Memory,
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_rejects_name_above_max_length_of_enum_root() {
    let cluster = Cluster::get_shared_instance();
    let stores =
        install_checked_crd(&cluster, &build_crd_with_root(&schema_for::<StorageBackend>()));
    create_object(&stores, "short", json!({"store": "Memory"})).unwrap();
    assert_rejected_with(
        create_object(&stores, "longer", json!({"store": "Memory"})),
        "metadata.name: Too long",
    );
}

#[derive(StructuralSchema, Default)]
#[structural(embedded_resource)]
#[serde(default, rename_all = "camelCase")]
struct Manifest {
    api_version: String,
    kind: String,
}

#[test]
#[ignore = "needs an API server: run `cargo xtask live`"]
fn server_requires_kind_of_embedded_resource_despite_serde_default() {
    let cluster = Cluster::get_shared_instance();
    let manifests = install_checked_crd(&cluster, &build_crd_with_spec(&schema_for::<Manifest>()));
    assert_rejected_with(
        manifests.dry_run_create(&json!({"apiVersion": "v1"})),
        "spec.kind: Required",
    );
}
