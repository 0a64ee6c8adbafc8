//! `RoleConfig<C>` contains `CommonConfig<C>`, whose field of type `C` has `serde(default)`.
//! example: {"role":{"common":{}}}
//! example: {"role":{"common":{"config":{"port":80}}}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec { role: RoleConfig<PortConfig> }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct RoleConfig<C: Default> { common: CommonConfig<C> }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct CommonConfig<C: Default> { #[serde(default)] config: C }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq, Default)]
struct PortConfig { port: Option<u16> }
