use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    #[serde(flatten)]
    first: serde_json::Value,
    #[serde(flatten)]
    second: BTreeMap<String, serde_json::Value>,
}

fn main() {}
