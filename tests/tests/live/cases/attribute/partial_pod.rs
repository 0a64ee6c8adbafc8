//! A `partial` `PodTemplateSpec`, which validates field types but requires only list keys.
//! example: {"overrides":{"spec":{"nodeSelector":{"a":"b"}}}}
//! example: {"overrides":{"spec":{"containers":[{"name":"main","resources":{"limits":{"cpu":"1"}}}]}}}
//! invalid: {"overrides":{"spec":{"nodeSelector":["a"]}}}
//! invalid: {"overrides":{"spec":{"containers":[{"image":"no-name"}]}}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec { #[structural(partial)] overrides: k8s_openapi::api::core::v1::PodTemplateSpec }
