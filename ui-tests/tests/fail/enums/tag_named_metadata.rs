use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(tag = "kind", content = "metadata")]
enum Note {
    Text(String),
}

fn main() {}
