//! Tests `verify_conversion` on derived types that contain a pod template.

use k8s_openapi::api::core::v1::PodTemplateSpec;
use kube::core::crd::merge_crds;
use kube::{CustomResource, CustomResourceExt};
use serde::{Deserialize, Serialize};
use structural_schema::StructuralSchema;
use structural_schema_check::verify_conversion;

mod v1 {
    use super::*;

    #[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
    #[kube(group = "example.com", version = "v1", kind = "Job", namespaced, schema = "manual")]
    pub struct JobSpec {
        pub template: PodTemplateSpec,
        pub replicas: Option<u16>,
    }
}

mod v2 {
    use super::*;

    #[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
    #[kube(group = "example.com", version = "v2", kind = "Job", namespaced, schema = "manual")]
    pub struct JobSpec {
        pub workers: WorkerGroup,
    }

    #[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
    pub struct WorkerGroup {
        pub pod: PodTemplateSpec,
        pub count: Option<u16>,
    }
}

impl From<v1::Job> for v2::Job {
    fn from(v1::Job { metadata, spec }: v1::Job) -> Self {
        let workers = v2::WorkerGroup { pod: spec.template, count: spec.replicas };
        v2::Job { metadata, spec: v2::JobSpec { workers } }
    }
}

impl From<v2::Job> for v1::Job {
    fn from(v2::Job { metadata, spec }: v2::Job) -> Self {
        let v2::WorkerGroup { pod, count } = spec.workers;
        v1::Job { metadata, spec: v1::JobSpec { template: pod, replicas: count } }
    }
}

/// A `v2` whose conversion drops the `subPath` of an init container's mounts.
#[derive(Serialize, Deserialize)]
struct LossyJob(v2::Job);

impl From<v1::Job> for LossyJob {
    fn from(mut job: v1::Job) -> Self {
        let pod = job.spec.template.spec.iter_mut();
        for container in pod.flat_map(|pod| &mut pod.init_containers).flatten() {
            container.volume_mounts.iter_mut().flatten().for_each(|mount| mount.sub_path = None);
        }
        LossyJob(job.into())
    }
}

impl From<LossyJob> for v1::Job {
    fn from(job: LossyJob) -> Self {
        job.0.into()
    }
}

fn build_crd() -> impl Serialize {
    merge_crds(vec![v1::Job::crd(), v2::Job::crd()], "v2").unwrap()
}

#[test]
fn verify_conversion_passes_lossless_pair_with_pod_template() {
    verify_conversion::<v1::Job, v2::Job>(&build_crd()).unwrap();
}

#[test]
fn verify_conversion_finds_dropped_field_inside_pod_template() {
    let violations = verify_conversion::<v1::Job, LossyJob>(&build_crd()).unwrap_err();
    let fields: Vec<_> = violations.iter().map(|violation| &violation.field).collect();
    let expected_fields = ["template", "workers.pod"]
        .map(|pod| format!("spec.{pod}.spec.initContainers[*].volumeMounts[*].subPath"));
    assert_eq!(fields, expected_fields.each_ref(), "{violations}");
    // The example contains only the lost field and the fields on the path to it.
    assert!(violations[0].message.lines().count() < 14, "{violations}");
}
