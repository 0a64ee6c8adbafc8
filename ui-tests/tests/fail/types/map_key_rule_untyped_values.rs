use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    extras: BTreeMap<u16, serde_json::Value>,
}

fn main() {}
