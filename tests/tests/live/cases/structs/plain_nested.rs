//! Documented nested structs with required and optional fields, one struct used twice.
//! example: {"source":{"host":"db-0","port":5432},"paused":false}
//! example: {"source":{"host":"db-0","port":5432,"database":"orders"},"replica":{"host":"db-1","port":5433},"paused":true,"note":"nightly"}
//! example: {"source":{"host":"db-0","port":5432,"database":null},"replica":null,"paused":true,"note":null}

use super::*;

/// Replicates the `source` database to `replica`.
///
/// The second paragraph has `code`, "quotes" and a non-ASCII dash (—).
#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    /// The source database endpoint.
    source: Endpoint,
    /// The optional replica database endpoint.
    replica: Option<Endpoint>,
    paused: bool,
    note: Option<String>,
}

/// The `host`, `port` and `database` of a connection.
#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct Endpoint {
    host: String,
    port: i32,
    database: Option<String>,
}
