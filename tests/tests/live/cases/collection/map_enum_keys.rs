//! A map keyed by a renamed, documented unit enum.
//! example: {"containers":{"main":{"level":"info"},"log-shipper":{"level":"warn"},"init":{"level":"debug"}}}
//! example: {"containers":{}}

use super::*;
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    containers: BTreeMap<Container, LoggingConfig>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "kebab-case")]
enum Container {
    /// The main application container.
    Main,
    LogShipper,
    #[serde(rename = "init")]
    Prepare,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct LoggingConfig { level: String }
