use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(try_from = "String")]
struct Image {
    repository: String,
    tag: String,
}

fn main() {}
