//! One field manager omits `retry` and `rollout`, then applies other variants. The stored values
//! must not contain keys of the defaults.
//! example: {"name":"n"}
//! step: apply {"name":"n"}
//! step: apply {"name":"n","retry":{"kind":"Forever"}}
//! step: apply {"name":"n","retry":{"kind":"Forever"},"rollout":{"AllAtOnce":{"pause":5}}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    name: String,
    #[serde(default = "get_default_retry")]
    retry: RetryPolicy,
    #[serde(default = "get_default_rollout")]
    rollout: RolloutStrategy,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "kind")]
enum RetryPolicy { Limited { seconds: u32 }, Forever { seconds: Option<u32> } }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
enum RolloutStrategy { Gradual { batch: u8 }, AllAtOnce { pause: u8 } }

fn get_default_retry() -> RetryPolicy { RetryPolicy::Limited { seconds: 30 } }
fn get_default_rollout() -> RolloutStrategy { RolloutStrategy::Gradual { batch: 1 } }
