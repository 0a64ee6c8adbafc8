use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Name(#[structural(immutable)] String);

#[derive(StructuralSchema)]
struct Spec {
    weights: BTreeMap<Name, u8>,
}

fn main() {}
