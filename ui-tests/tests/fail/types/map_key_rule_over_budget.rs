use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    #[structural(max_items = 16)]
    sites: Vec<BTreeMap<u16, String>>,
}

fn main() {}
