//! One field manager applies `{}` over a non-empty `EmptyDirVolumeSource`. The server must not
//! store null, which deserializes as `None`.
//! example: {"name":"n","scratch":{}}
//! step: apply {"name":"n","scratch":{"sizeLimit":"1Gi"}}
//! step: ?apply {"name":"n","scratch":{}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec { name: String, scratch: Option<k8s_openapi::api::core::v1::EmptyDirVolumeSource> }
