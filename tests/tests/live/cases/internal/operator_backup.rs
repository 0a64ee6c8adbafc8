//! A backup policy spec: an internally tagged `Storage` with shared flattened fields, an untagged
//! `Credential`, and externally tagged `Retention` and `HookAction` enums.
//! example: {"schedule":"0 3 * * *","selector":{"matchLabels":{"app":"db"}},"storage":{"provider":"s3","bucket":"b","accessKey":"AK"}}
//! example: {"schedule":"@daily","suspend":true,"selector":{},"storage":{"provider":"s3","bucket":"b","prefix":"p/","region":"eu-1","accessKey":{"name":"s","key":"k"}},"retention":{"last":5},"hooks":[{"phase":"Before","exec":["sync"]},{"phase":"After","timeoutSeconds":5,"http":{"port":"admin","path":"/thaw"}}]}
//! example: {"schedule":"@daily","selector":{},"storage":{"provider":"gcs","bucket":"b","project":"p"},"retention":{"calendar":{"daily":7,"monthly":12}}}
//! example: {"schedule":"@daily","selector":{},"storage":{"provider":"volume","size":"50Gi"},"retention":"forever"}

use super::*;
use k8s_openapi::api::core::v1::SecretKeySelector;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

/// Backs up the selected volumes on a schedule.
#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    schedule: String,
    #[serde(default)]
    suspend: bool,
    selector: LabelSelector,
    storage: Storage,
    #[serde(default)]
    retention: Retention,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    hooks: Vec<Hook>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "provider", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Storage {
    /// An S3-compatible object store.
    S3 {
        #[serde(flatten)]
        location: BucketLocation,
        #[serde(default = "get_default_region")]
        region: String,
        access_key: Credential,
    },
    Gcs {
        #[serde(flatten)]
        location: BucketLocation,
        project: String,
    },
    Volume { size: Quantity },
}

fn get_default_region() -> String { "us-east-1".into() }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct BucketLocation { bucket: String, prefix: Option<String> }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum Credential { Literal(String), Secret(SecretKeySelector) }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq, Default)]
#[serde(rename_all = "camelCase")]
enum Retention {
    #[default]
    Forever,
    Last(u32),
    Calendar { daily: u16, monthly: Option<u16> },
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
struct Hook {
    phase: HookPhase,
    timeout_seconds: Option<u32>,
    #[serde(flatten)]
    action: HookAction,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
enum HookPhase { Before, After }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
enum HookAction { Exec(Vec<String>), Http { port: IntOrString, path: String } }
