//! A unit-only enum with documented variants, as a required field, in an `Option`, in a `Vec` and
//! as a map value.
//! example: {"level":"Error","perModule":{},"alertOn":[]}
//! example: {"level":"Warn","audit":"Debug","perModule":{"db":"Info"},"alertOn":["Error","Warn"]}
//! example: {"level":"Info","audit":null,"perModule":{},"alertOn":[]}

use super::*;
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    /// The minimum level of the main log.
    level: LogLevel,
    /// The minimum level of the audit log.
    audit: Option<LogLevel>,
    per_module: BTreeMap<String, LogLevel>,
    alert_on: Vec<LogLevel>,
}

/// The log verbosity level.
#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
enum LogLevel {
    /// Logs only errors.
    Error,
    Warn,
    Info,
    /// Logs all messages.
    Debug,
}
