use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(deny_unknown_fields)]
struct Strict {
    name: String,
}

#[derive(StructuralSchema)]
struct Spec {
    #[structural(preserve_unknown_fields)]
    a: Strict,
    #[structural(preserve_unknown_fields)]
    b: BTreeMap<String, u8>,
}

fn main() {}
