use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Pair(u8, #[serde(skip_serializing)] u8);

fn main() {}
