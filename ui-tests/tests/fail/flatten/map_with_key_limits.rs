use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[structural(max_length = 8)]
struct Name(String);

#[derive(StructuralSchema)]
struct Spec {
    #[serde(flatten)]
    parameters: BTreeMap<Name, String>,
}

fn main() {}
