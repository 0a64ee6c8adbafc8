use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    #[serde(skip)]
    #[structural(max_length = 3)]
    cache: String,
    #[structural(no_default)]
    name: String,
}

#[derive(StructuralSchema)]
#[serde(from = "String", into = "String")]
struct Image {
    #[structural(max_length = 3)]
    tag: String,
}

fn main() {}
