//! A flattened externally tagged enum with a unit variant, which becomes a key whose value is null.
//! example: {"name":"a","unlimited":null}
//! example: {"name":"a","perSecond":10}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    name: String,
    #[serde(flatten)]
    rate: RateLimit,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
enum RateLimit { Unlimited, PerSecond(u32) }
