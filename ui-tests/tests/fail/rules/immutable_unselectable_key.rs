use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    #[serde(rename = "display name")]
    #[structural(immutable)]
    name: Option<String>,
}

fn main() {}
