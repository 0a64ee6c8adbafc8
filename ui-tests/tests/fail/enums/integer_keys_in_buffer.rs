use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Pages {
    by_status: BTreeMap<u16, String>,
}

#[derive(StructuralSchema)]
#[serde(tag = "type")]
enum Site {
    Plain,
    Custom { host: String, pages: Pages },
}

fn main() {}
