//! `deny_unknown_fields` in list items that have every JSON type except null, where the server does
//! not prune.
//! example: {"probes":["/up",true,3,["a"],{"path":"/"},{"route":"/","port":1,"host":null}]}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    probes: Vec<Probe>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged, deny_unknown_fields)]
enum Probe {
    Path(String),
    Default(bool),
    Port(u8),
    Command(Vec<String>),
    Full {
        #[serde(alias = "route")]
        path: String,
        port: Option<u16>,
        host: Option<String>,
    },
}
