//! Required, optional and defaulted fields with `serde(alias)`.
//! example: {"schedule":"@daily","keep":7,"bucket":"b"}
//! example: {"cron":"@hourly","retention":3,"bucketName":"b"}
//! example: {"when":"@weekly"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    #[serde(alias = "cron", alias = "when")]
    schedule: String,
    #[serde(alias = "retention", default = "get_default_retention")]
    keep: i32,
    #[serde(alias = "bucketName")]
    bucket: Option<String>,
}

fn get_default_retention() -> i32 { 14 }
