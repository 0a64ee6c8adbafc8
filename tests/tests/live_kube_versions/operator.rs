//! An operator API that is compiled with each release of kube. Prints its CRD, schema and a spec.

use k8s_openapi::api::core::v1::PodTemplateSpec;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSONSchemaProps;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, ObjectMeta};
use kube::{CustomResource, CustomResourceExt};
use serde::{Deserialize, Serialize};
use serde_json::json;
use structural_schema::{MinimalObjectMeta, StructuralSchema, schema_for};

#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[kube(
    group = "GROUP",
    version = "v1",
    kind = "Backup",
    status = "BackupStatus",
    schema = "manual"
)]
struct BackupSpec {
    keep: Retention,
    store: StorageBackend,
    template: Option<PodTemplateSpec>,
    #[structural(upstream_docs)]
    last_condition: Option<Condition>,
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
enum Retention {
    Forever,
    Days(u16),
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
#[serde(tag = "type")]
enum StorageBackend {
    Bucket { url: String },
    Volume { size: Quantity },
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug)]
struct BackupStatus {
    conditions: Vec<Condition>,
}

fn main() {
    let schema = JSONSchemaProps::from(schema_for::<Backup>());
    let template = PodTemplateSpec {
        metadata: Some(ObjectMeta::from(MinimalObjectMeta::default())),
        spec: None,
    };
    let store = StorageBackend::Volume { size: Quantity("1Gi".into()) };
    let spec = BackupSpec {
        keep: Retention::Days(7),
        store,
        template: Some(template),
        last_condition: None,
    };
    println!("{}", json!({"crd": Backup::crd(), "schema": schema, "spec": spec}));
}
