use std::collections::BTreeMap;
use std::net::IpAddr;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    unbounded: BTreeMap<IpAddr, String>,
    #[structural(max_properties = 100)]
    mended: BTreeMap<IpAddr, String>,
}

fn main() {}
