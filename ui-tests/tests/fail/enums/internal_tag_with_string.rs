use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(tag = "type")]
enum Key {
    Generated { bits: u32 },
    Literal(String),
}

fn main() {}
