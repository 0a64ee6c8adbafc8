//! `Vlan` and `Vxlan` declare different bounds for the shared field `id`.
//! example: {"type":"Vlan","id":4094}
//! example: {"type":"Vxlan","id":0}
//! example: {"type":"Vxlan","id":5000}
//! invalid: {"type":"Vlan","id":5000}
//! invalid: {"type":"Vlan","id":0}
//! invalid: {"type":"Vxlan","id":16777216}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(tag = "type")]
pub enum Spec {
    Vlan {
        #[structural(minimum = 1, maximum = 4094)]
        id: u32,
    },
    Vxlan {
        #[structural(maximum = 16777215)]
        id: u32,
    },
}
