//! Structs flattened at two levels and through a `Box`, each with its own `rename_all` and
//! defaults.
//! example: {"name":"a","hostName":"h","max-retries":2}
//! example: {"name":"a","hostName":"h","port":5,"max-retries":2,"owner":"ops"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    name: String,
    /// A flattened field has no property, so the schema omits this doc comment.
    #[serde(flatten)]
    connection: ConnectionConfig,
    #[serde(flatten)]
    audit: Box<AuditConfig>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
struct ConnectionConfig {
    host_name: String,
    #[serde(default = "get_default_port")]
    port: u16,
    #[serde(flatten)]
    retry: RetryPolicy,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "kebab-case")]
struct RetryPolicy { max_retries: u8 }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct AuditConfig { owner: Option<String> }

fn get_default_port() -> u16 { 5432 }
