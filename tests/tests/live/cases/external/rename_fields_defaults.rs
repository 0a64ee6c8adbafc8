//! Struct variants with `rename_all_fields`, `rename_all`, `alias` and field defaults, in a field
//! with a default.
//! example: {}
//! example: {"strategy":{"rolling_update":{}}}
//! example: {"strategy":{"rolling":{"maxSurge":3,"pauseSeconds":5}}}
//! example: {"strategy":{"blue_green":{"preview-service":"p"}}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    #[serde(default = "get_default_strategy")]
    strategy: UpdateStrategy,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "snake_case", rename_all_fields = "camelCase", deny_unknown_fields)]
enum UpdateStrategy {
    #[serde(alias = "rolling")]
    RollingUpdate {
        #[serde(default = "get_default_max_surge")]
        max_surge: i32,
        #[serde(default)]
        pause_seconds: i32,
    },
    #[serde(rename_all = "kebab-case")]
    BlueGreen { preview_service: String },
}

fn get_default_max_surge() -> i32 {
    1
}
fn get_default_strategy() -> UpdateStrategy {
    UpdateStrategy::RollingUpdate { max_surge: 2, pause_seconds: 0 }
}
