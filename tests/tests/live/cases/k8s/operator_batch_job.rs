//! A batch job whose root is a tagged enum, with pod templates shared between variants, a JobSpec
//! and conditions.
//! example: {"runner":"Single","template":{"metadata":{"labels":{"job":"a"}},"spec":{"containers":[{"name":"c","image":"i"}]}}}
//! example: {"runner":"Single","id":"6f1c2a9e-3b4d-4e5f-8a7b-9c0d1e2f3a4b","onFailure":"Fail","template":{}}
//! example: {"runner":"Sharded","shards":4,"template":{"spec":{"containers":[{"name":"c","env":[{"name":"N","valueFrom":{"fieldRef":{"fieldPath":"metadata.name"}}}]}]}},"onFailure":{"Retry":{"times":3,"codes":[1,137]}},"gates":[{"type":"DataReady","status":"True","reason":"Synced","message":"","lastTransitionTime":"2026-01-02T03:04:05Z"}]}
//! example: {"runner":"Native","job":{"backoffLimit":2,"template":{"metadata":{"labels":{"job":"n"}},"spec":{"restartPolicy":"Never","containers":[{"name":"c","image":"i"}]}}},"metadata":{"annotations":{"a":"b"}}}

use super::*;
use k8s_openapi::api::batch::v1::JobSpec;
use k8s_openapi::api::core::v1::PodTemplateSpec;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, ObjectMeta};
use std::collections::BTreeSet;
use std::num::NonZeroU32;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "runner")]
pub enum Spec {
    /// Runs one pod from `template`.
    Single {
        template: PodTemplateSpec,
        #[serde(flatten)]
        common: CommonConfig,
    },
    /// Runs `shards` pods from `template`.
    Sharded {
        shards: NonZeroU32,
        template: PodTemplateSpec,
        #[serde(flatten)]
        common: CommonConfig,
    },
    /// Creates a Job from `job` unchanged.
    Native { metadata: Option<ObjectMeta>, job: Box<JobSpec> },
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct CommonConfig {
    id: Option<uuid::Uuid>,
    #[serde(default)]
    on_failure: OnFailure,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    gates: Vec<Condition>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq, Default)]
enum OnFailure {
    #[default]
    Fail,
    Retry { times: u8,
        codes: Option<BTreeSet<i32>>,
    },
}
