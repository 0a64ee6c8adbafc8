//! `Box`, `Arc` and `Cow` of sized and unsized types, and a `Box<Option<_>>` that may be omitted.
//! Requires serde's `rc` feature.
//! example: {"limits":{"rps":1},"shared":{"rps":2},"name":"a","zone":"z","banner":"hi","ports":[80]}
//! example: {"limits":{"rps":1},"shared":{"rps":2},"name":"a","zone":"z","banner":"hi","ports":[],"burst":{"rps":3},"note":"n"}

use super::*;
use std::borrow::Cow;
use std::sync::Arc;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    limits: Box<RateLimits>,
    shared: Arc<RateLimits>,
    name: Box<str>,
    zone: Arc<str>,
    banner: Cow<'static, str>,
    ports: Box<[i32]>,
    burst: Option<Box<RateLimits>>,
    note: Box<Option<String>>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct RateLimits { rps: i32 }
