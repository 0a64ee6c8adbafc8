//! Sets of strings, integers and unit enums.
//! example: {"hosts":["a","b"],"ports":[80,443],"verbs":["Read","Write"],"zones":["z1"]}
//! example: {"hosts":[],"ports":[],"verbs":[]}

use super::*;
use std::collections::{BTreeSet, HashSet};

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    hosts: BTreeSet<String>,
    ports: HashSet<u16>,
    verbs: BTreeSet<AccessVerb>,
    zones: Option<HashSet<String>>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum AccessVerb { Read, Write }
