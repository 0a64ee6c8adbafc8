//! One generic struct used with different arguments, with a default parameter, a where clause and a
//! defaulted generic field.
//! example: {"leader":{"replicas":1},"follower":{"replicas":2},"plain":{"replicas":0}}
//! example: {"leader":{"replicas":1,"config":{"lease":15},"groups":{"a":{"lease":5}}},"follower":{"replicas":2,"config":["x"],"groups":{"b":[]}},"plain":{"replicas":0,"config":"c"}}

use super::*;
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    leader: RoleConfig<LeaderConfig>,
    follower: RoleConfig<Vec<String>>,
    plain: RoleConfig,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct RoleConfig<C = String>
where
    C: Default,
{
    replicas: i32,
    #[serde(default)]
    config: C,
    groups: Option<BTreeMap<String, C>>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq, Default)]
struct LeaderConfig {
    lease: u32,
}
