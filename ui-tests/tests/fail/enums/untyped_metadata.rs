use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
enum Metadata {
    Inherit,
    Name(String),
}

#[derive(StructuralSchema)]
struct Spec {
    metadata: Metadata,
}

fn main() {}
