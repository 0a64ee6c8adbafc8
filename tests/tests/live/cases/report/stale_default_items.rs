//! One field manager omits `readers` and `placement`, then applies them. The stored values must not
//! contain entries of the defaults.
//! example: {"name":"n"}
//! step: apply {"name":"n"}
//! step: apply {"name":"n","readers":["auditors"]}
//! step: apply {"name":"n","readers":["auditors"],"placement":{"pool":"gpu"}}

use super::*;

use std::collections::{BTreeMap, BTreeSet};

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    name: String,
    #[serde(default = "get_default_readers")]
    readers: BTreeSet<String>,
    #[serde(default = "get_default_placement")]
    placement: BTreeMap<String, String>,
}

fn get_default_readers() -> BTreeSet<String> {
    ["anyone".into()].into()
}
fn get_default_placement() -> BTreeMap<String, String> {
    [("capacity".into(), "spot".into())].into()
}
