use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    host: Option<String>,
    #[serde(flatten)]
    parameters: BTreeMap<String, String>,
}

fn main() {}
