use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    backend: (String, u16),
}

fn main() {}
