use structural_schema::StructuralSchema;
use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

#[derive(StructuralSchema)]
struct Peer {
    address: IpAddr,
}

#[derive(StructuralSchema)]
struct Spec {
    #[structural(list_map_keys = ["address"])]
    peers: Vec<Peer>,
    #[structural(list_type = "set")]
    unique: Vec<IpAddr>,
    #[structural(min_items = 2)]
    addresses: BTreeSet<IpAddr>,
    #[structural(min_items = 2)]
    structs: BTreeSet<Peer>,
    #[structural(min_items = 2, list_type = "atomic")]
    zones: BTreeSet<String>,
    #[structural(min_properties = 2, max_properties = 4)]
    names: BTreeMap<IpAddr, String>,
    #[structural(max_properties = 4096)]
    leases: BTreeMap<IpAddr, bool>,
}

#[derive(StructuralSchema)]
#[structural(min_properties = 1)]
struct Counted {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    hosts: Vec<String>,
}

#[derive(StructuralSchema)]
#[structural(exactly_one_of = ["password", "secret"])]
struct Credentials {
    #[serde(skip_serializing)]
    password: Option<String>,
    secret: Option<String>,
}

fn main() {}
