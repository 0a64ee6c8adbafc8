use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    #[serde(with = "humantime")]
    interval: std::time::Duration,
}

fn main() {}
