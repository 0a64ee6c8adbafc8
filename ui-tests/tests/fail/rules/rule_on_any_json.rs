use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    #[structural(validation(rule = "has(self.name)"))]
    values: Option<serde_json::Value>,
    #[structural(validation(rule = "size(self) < 9"), with = BTreeMap<String, serde_json::Value>)]
    mended: Option<serde_json::Value>,
}

fn main() {}
