//! `Spec` is adjacently tagged, with `rename_all`, an `alias`, `deny_unknown_fields` and a
//! `serde(other)` variant.
//! example: {"engine":"postgres","settings":{"maxConnections":100}}
//! example: {"engine":"pg","settings":{"maxConnections":5}}
//! example: {"engine":"key_value","settings":{"evictIdle":true}}
//! invalid: {"engine":"graph"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(
    tag = "engine",
    content = "settings",
    rename_all = "snake_case",
    rename_all_fields = "camelCase",
    deny_unknown_fields
)]
pub enum Spec {
    #[serde(alias = "pg")]
    Postgres {
        max_connections: u32,
    },
    KeyValue {
        evict_idle: bool,
    },
    #[serde(other)]
    Unknown,
}
