//! Defaults that the server would reject, or that would deserialize to a different value.
//! example: {}
//! example: {"limit":3,"tuning":{"retries":2}}

use super::*;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    #[serde(default = "get_default_limit", skip_serializing_if = "is_unlimited")]
    limit: u64,
    #[serde(default = "get_default_tuning")]
    tuning: RetryConfig,
    #[serde(default, skip_serializing_if = "is_unset")]
    size: Quantity,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[structural(min_items = 1)]
    zones: Vec<String>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct RetryConfig {
    #[serde(default = "get_default_retries", skip_serializing_if = "is_zero")]
    retries: u8,
}

fn get_default_limit() -> u64 { u64::MAX }
fn is_unlimited(limit: &u64) -> bool { *limit == u64::MAX }
fn get_default_tuning() -> RetryConfig { RetryConfig { retries: 0 } }
fn get_default_retries() -> u8 { 5 }
fn is_zero(retries: &u8) -> bool { *retries == 0 }
fn is_unset(size: &Quantity) -> bool { size.0.is_empty() }
