//! The second version of `Backup`, which adds a time zone and renames `keep`.

use super::v1::{BackupStatus, Retention, Storage};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::CustomResource;
use serde::{Deserialize, Serialize};
use structural_schema::StructuralSchema;

/// Backs up the selected volumes on a schedule.
#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[kube(
    group = "backup.example.com",
    version = "v2",
    kind = "Backup",
    status = "BackupStatus",
    schema = "manual"
)]
#[kube(namespaced, printcolumn(name = "Last", type_ = "date", json_path = ".status.lastRun"))]
#[structural(resource(name(max_length = 52)))]
#[serde(rename_all = "camelCase")]
pub struct BackupSpec {
    pub schedule: Schedule,
    /// The claims to back up.
    pub selector: LabelSelector,
    pub storage: Storage,
    #[serde(default)]
    pub retention: Retention,
}

/// When to run.
#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Schedule {
    /// The times, in cron's syntax.
    #[structural(min_length = 1, max_length = 100)]
    pub cron: String,
    /// The name of an IANA time zone. The default is UTC.
    #[structural(min_length = 1, max_length = 64)]
    pub time_zone: Option<String>,
}
