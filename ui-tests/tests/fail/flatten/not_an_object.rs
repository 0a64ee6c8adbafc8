use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    #[serde(flatten)]
    hosts: Vec<String>,
}

fn main() {}
