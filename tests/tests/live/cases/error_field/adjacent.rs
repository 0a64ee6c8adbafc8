//! The error for an invalid adjacently tagged variant names only the invalid field.
//! example: {"when":{"kind":"Cron","with":{"schedule":"@daily"}}}
//! example: {"when":{"kind":"Every","with":{"minutes":5}}}
//! example: {"when":{"kind":"Manual"}}
//! blames: spec.when.with.minutes {"when":{"kind":"Every","with":{"schedule":"@daily"}}}
//! blames: spec.when.with {"when":{"kind":"Every"}}
//! blames: spec.when.kind {"when":{"kind":"Weekly"}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec { when: Trigger }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "kind", content = "with")]
enum Trigger { Cron { schedule: String }, Every { minutes: u16 }, Manual }
