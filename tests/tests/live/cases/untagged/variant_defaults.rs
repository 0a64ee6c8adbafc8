//! `host` is required in `Remote` and has a default in `Embedded`, so a schema default would change
//! the variant.
//! example: {"cache":{"host":"redis","size":10}}
//! example: {"cache":{"size":10}}
//! example: {"cache":{"size":10,"shards":2}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    cache: CacheConfig,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum CacheConfig {
    Remote { host: String, size: i32 },
    Embedded {
        #[serde(default = "get_default_host")]
        host: String,
        size: i32,
        #[serde(default)]
        shards: i32,
    },
}

fn get_default_host() -> String { "localhost".into() }
