//! The first version of the operator's resources.

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, LabelSelector, Time};
use kube::CustomResource;
use serde::{Deserialize, Serialize};
use structural_schema::StructuralSchema;

/// Backs up the selected volumes on a schedule.
#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[kube(
    group = "backup.example.com",
    version = "v1",
    kind = "Backup",
    status = "BackupStatus",
    schema = "manual"
)]
#[kube(namespaced, printcolumn(name = "Last", type_ = "date", json_path = ".status.lastRun"))]
#[structural(resource(name(max_length = 52)))]
#[serde(rename_all = "camelCase")]
pub struct BackupSpec {
    /// When to run, in cron's syntax.
    #[structural(min_length = 1, max_length = 100)]
    pub schedule: String,
    /// The claims to back up.
    pub selector: LabelSelector,
    pub storage: Storage,
    #[serde(default)]
    pub keep: Retention,
}

/// Where the backups go.
#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(tag = "type")]
pub enum Storage {
    /// Any S3-compatible store.
    S3 { bucket: String, region: Option<String> },
    /// A volume in this namespace.
    Volume { size: Quantity },
}

/// How long a backup is kept.
#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug, PartialEq, Default)]
pub enum Retention {
    /// Until it is deleted by hand.
    #[default]
    Forever,
    /// For this many days.
    Days(#[structural(minimum = 1)] u16),
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct BackupStatus {
    pub last_run: Option<Time>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
}

/// Restores one backup.
#[derive(CustomResource, StructuralSchema, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[kube(
    group = "backup.example.com",
    version = "v1",
    kind = "Restore",
    namespaced,
    schema = "manual"
)]
pub struct RestoreSpec {
    /// The name of a [`Backup`] in this namespace.
    #[structural(immutable)]
    pub backup: String,
    #[serde(flatten)]
    pub target: Target,
    /// Passed on to the restore plugin.
    pub hint: Option<RustEnum>,
}

#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub enum Target {
    /// Overwrites the claim of this name.
    Claim(String),
    /// Creates a claim.
    NewClaim { name: String, size: Quantity },
}

/// The smallest enum that is a string in one variant and an object in the other.
#[derive(StructuralSchema, Serialize, Deserialize, Clone, Debug, PartialEq)]
pub enum RustEnum {
    Something,
    SomethingElse(String),
}
