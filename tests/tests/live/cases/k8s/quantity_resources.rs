//! `Quantity` as a string and as an integer, required and optional, and inside
//! `ResourceRequirements`.
//! example: {"size":"10Gi","resources":{}}
//! example: {"size":1024,"cache":"500M","resources":{"requests":{"cpu":"250m","memory":"1Gi"},"limits":{"cpu":2},"claims":[{"name":"gpu"}]}}
//! example: {"size":"1e3","cache":null,"resources":{}}

use super::*;
use k8s_openapi::api::core::v1::ResourceRequirements;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    size: Quantity,
    cache: Option<Quantity>,
    resources: ResourceRequirements,
}
