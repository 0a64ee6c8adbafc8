//! Inside `nullable`, every `Option` accepts an applied null, and an emptied struct stays `Some`.
//! example: {"limits":{"cpu":1},"tier":"Gold","endpoint":{"host":"a","port":1}}
//! step: apply {"limits":{"cpu":1},"tier":"Gold","resources":{"limits":{"cpu":"1"}}}
//! step: apply {"limits":{},"tier":null,"resources":null}
//! step: apply {"limits":null,"endpoint":{"host":"a"}}
//! step: apply {"endpoint":null}
//! step: write-back

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[structural(nullable)]
pub struct Spec {
    #[serde(skip_serializing_if = "Option::is_none")]
    limits: Option<Limits>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tier: Option<Tier>,
    #[serde(skip_serializing_if = "Option::is_none")]
    endpoint: Option<Endpoint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resources: Option<k8s_openapi::api::core::v1::ResourceRequirements>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct Limits {
    #[serde(skip_serializing_if = "Option::is_none")]
    cpu: Option<u8>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct Endpoint {
    host: String,
    #[serde(default)]
    port: u16,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
enum Tier {
    Gold,
    Silver,
}
