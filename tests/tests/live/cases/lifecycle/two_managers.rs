//! Two field managers each own some fields of a struct, an optional struct, a defaulted struct and
//! a map.
//! example: {"size":{}}
//! step: apply {"size":{"cpu":1},"scaling":{"max":5},"retry":{"times":2},"labels":{"a":"1"}}
//! step: ~apply-other {"size":{"gib":2},"scaling":{"now":3},"retry":{"pause":9},"labels":{"b":"2"}}
//! step: read {"size":{"cpu":1,"gib":2},"scaling":{"max":5,"now":3},"retry":{"times":2,"pause":9},"labels":{"a":"1","b":"2"}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    size: SizeConfig,
    #[serde(skip_serializing_if = "Option::is_none")]
    scaling: Option<ScalingConfig>,
    #[serde(default)]
    retry: RetryPolicy,
    #[serde(default)]
    labels: std::collections::BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct SizeConfig { cpu: Option<u8>, gib: Option<u8> }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct ScalingConfig {
    #[serde(skip_serializing_if = "Option::is_none")]
    max: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    now: Option<u8>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq, Default)]
#[serde(default)]
struct RetryPolicy { times: u8, pause: u8 }
