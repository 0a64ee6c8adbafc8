use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    #[serde(flatten)]
    pages: BTreeMap<u16, String>,
}

fn main() {}
