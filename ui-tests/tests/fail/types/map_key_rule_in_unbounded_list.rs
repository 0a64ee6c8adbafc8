use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    sites: Vec<Site>,
}

#[derive(StructuralSchema)]
struct Site {
    error_pages: BTreeMap<u16, String>,
}

fn main() {}
