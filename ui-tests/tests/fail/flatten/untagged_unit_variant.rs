use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(untagged)]
enum Release {
    Custom { image: String },
    Newest,
}

#[derive(StructuralSchema)]
struct Spec {
    #[serde(flatten)]
    release: Release,
}

fn main() {}
