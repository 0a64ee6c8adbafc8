use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use std::collections::BTreeSet;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Windows {
    starts: BTreeSet<Time>,
}

#[derive(StructuralSchema)]
struct Spec {
    #[structural(immutable)]
    windows: Windows,
    #[structural(immutable, list_type = "set", items(format = "duration"))]
    waits: Vec<String>,
    #[structural(immutable, max_items = 8)]
    mended: BTreeSet<Time>,
    #[structural(immutable)]
    addresses: BTreeSet<std::net::Ipv4Addr>,
}

#[derive(StructuralSchema)]
struct Window {
    hour: u8,
}

#[derive(StructuralSchema)]
struct Schedule {
    #[structural(immutable)]
    windows: std::collections::BTreeSet<Window>,
}

fn main() {}
