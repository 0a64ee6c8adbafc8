//! Map key types with constraints, and a key rule inside a list with `max_items`.
//! example: {"teams":{"it's":1},"ports":{"1":"a","65535":"b"},"offsets":{"-3":true},"big":{"18446744073709551615":1},"letters":{"é":1}}
//! example: {"sites":[{"404":"a"}]}
//! example: {"arches":{"Amd64":1,"riscv":2}}
//! invalid: {"teams":{"toolong":1}}
//! invalid: {"teams":{"A":1}}
//! invalid: {"ports":{"0":"a"}}
//! invalid: {"ports":{"+1":"a"}}
//! invalid: {"ports":{"01":"a"}}
//! invalid: {"offsets":{"0":true}}
//! invalid: {"letters":{"ab":1}}
//! invalid: {"sites":[{"x":"a"}]}

use super::*;
use std::collections::BTreeMap;
use std::num::NonZero;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[derive(Default)]
#[serde(default)]
pub struct Spec {
    teams: BTreeMap<TeamName, u8>,
    ports: BTreeMap<NonZero<u16>, String>,
    offsets: BTreeMap<NonZero<i8>, bool>,
    big: BTreeMap<u64, u8>,
    arches: BTreeMap<Arch, u8>,
    letters: BTreeMap<char, u8>,
    #[structural(max_items = 700, items(max_properties = 1000))]
    sites: Vec<BTreeMap<i16, String>>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[derive(Eq, PartialOrd, Ord)]
#[structural(max_length = 5, pattern = r"^[a-z'\d]+$")]
struct TeamName(String);

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Arch {
    Amd64,
    #[serde(untagged)]
    Other(String),
}
