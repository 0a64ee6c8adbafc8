//! Fields with `skip` (on a type that has no schema), `skip_serializing` and `skip_deserializing`.
//! example: {"user":"app"}
//! example: {"user":"app","bootstrapToken":"abc"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    user: String,
    #[serde(skip)]
    cache: CacheConfig,
    #[serde(default, skip_serializing)]
    bootstrap_token: String,
    #[serde(skip_deserializing)]
    resolved_uid: i64,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct CacheConfig(Vec<u8>);
