//! `Duration`, `SystemTime` and `Range`, which serde serializes as objects with two fields.
//! example: {"timeout":{"secs":30,"nanos":0},"ports":{"start":3000,"end":4000}}
//! example: {"timeout":{"secs":0,"nanos":500000000},"ports":{"start":1,"end":2},"notBefore":{"secs_since_epoch":1700000000,"nanos_since_epoch":0}}

use super::*;
use std::ops::Range;
use std::time::{Duration, SystemTime};

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    timeout: Duration,
    ports: Range<u16>,
    not_before: Option<SystemTime>,
}
