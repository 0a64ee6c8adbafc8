use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(field_identifier)]
enum Key {
    Name,
    Other(String),
}

fn main() {}
