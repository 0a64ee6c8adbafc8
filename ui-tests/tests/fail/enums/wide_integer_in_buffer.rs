use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(tag = "type", content = "data")]
enum Serial {
    Long(u128),
}

fn main() {}
