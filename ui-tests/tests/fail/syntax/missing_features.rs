use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    #[structural(from_json_schema)]
    a: String,
    #[structural(upstream_docs)]
    b: String,
}

fn main() {}
