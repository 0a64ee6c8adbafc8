//! An `Option` of a unit enum, whose `None` serializes as null, in `Spec` and inside the default of
//! `cache`.
//! example: {}
//! example: {"tier":"Hot","cache":{"tier":null}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    tier: Option<StorageTier>,
    #[serde(default)]
    cache: CacheConfig,
}

#[derive(Default)]
#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct CacheConfig {
    tier: Option<StorageTier>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
enum StorageTier {
    Hot,
    Cold,
}
