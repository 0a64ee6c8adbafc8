//! Untagged variants whose fields are each a subset of the previous variant's, ending in an empty
//! variant.
//! example: {"chart":{"name":"db","version":"1.0","digest":"sha256:ab"}}
//! example: {"chart":{"name":"db","version":"1.0"}}
//! example: {"chart":{"name":"db"}}
//! example: {"chart":{}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    chart: ChartReference,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum ChartReference {
    Pinned { name: String, version: String, digest: String },
    Versioned { name: String, version: String },
    Latest { name: String },
    /// The chart bundled with the operator.
    Bundled {},
}
