use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(tag = "by")]
enum Limits {
    Team { table: BTreeMap<String, u8> },
    Zone { table: BTreeMap<String, String> },
}

fn main() {}
