//! A map keyed by an enum with `serde(other)` rejects an unknown key instead of pruning it.
//! example: {"images":{"Amd64":"a","Unknown":"b"}}
//! invalid: {"images":{"Riscv64":"a"}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec { images: std::collections::BTreeMap<Arch, String> }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Arch { Amd64, #[serde(other)] Unknown }
