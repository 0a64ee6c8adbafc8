use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Location {
    zone: String,
}

#[derive(StructuralSchema)]
struct Spec {
    weights: BTreeMap<Location, u8>,
}

fn main() {}
