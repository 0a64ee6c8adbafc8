use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    #[serde(rename(serialize = "secretName", deserialize = "secret"))]
    secret: String,
}

fn main() {}
