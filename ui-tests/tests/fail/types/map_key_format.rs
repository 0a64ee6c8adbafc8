use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[structural(format = "email")]
struct Email(String);

#[derive(StructuralSchema)]
struct Spec {
    quotas: BTreeMap<Email, u8>,
}

fn main() {}
