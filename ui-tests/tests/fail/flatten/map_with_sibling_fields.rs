use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    port: u16,
    #[serde(flatten)]
    parameters: BTreeMap<String, String>,
}

fn main() {}
