use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Bare {
    name: String,
}

#[derive(StructuralSchema)]
struct Unselectable {
    kind: u8,
}

#[derive(StructuralSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Strict {
    api_version: String,
    kind: String,
}

#[derive(StructuralSchema)]
struct Spec {
    #[structural(embedded_resource)]
    a: Bare,
    #[structural(embedded_resource)]
    b: Unselectable,
    #[structural(embedded_resource)]
    c: Strict,
    #[structural(embedded_resource)]
    d: BTreeMap<String, String>,
}

fn main() {}
