//! The API server fills in `default = ...`, also for an applied null, and a list can use such a
//! field as a key.
//! example: {"period":"5m","attempts":1,"window":{"hours":2},"ports":[{"number":1,"protocol":"Udp"}]}
//! invalid: {"ports":[{"number":1},{"number":1,"protocol":"Tcp"}]}
//! step: ~create {"ports":[{"number":1}]}
//! step: read {"period":"1h","attempts":3,"window":{"hours":24},"ports":[{"number":1,"protocol":"Tcp"}]}
//! step: write-back
//! step: !merge {"attempts":4}
//! step: new
//! step: ~apply {"period":null,"ports":[]}
//! step: read {"period":"1h","attempts":3,"window":{"hours":24},"ports":[]}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[structural(default = "1h")]
    period: Option<String>,
    #[structural(default = 3, immutable)]
    attempts: u8,
    #[structural(default = {})]
    window: Window,
    #[structural(list_map_keys = ["number", "protocol"])]
    ports: Vec<Port>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct Window {
    #[structural(default = 24)]
    hours: u8,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct Port {
    number: u16,
    #[structural(default = Protocol::Tcp)]
    protocol: Protocol,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
enum Protocol {
    Tcp,
    Udp,
}
