use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    #[structural(format = "ip")]
    address: String,
}

fn main() {}
