use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    #[structural(max_properties = 4)]
    sites: BTreeMap<String, Vec<BTreeMap<u16, String>>>,
}

fn main() {}
