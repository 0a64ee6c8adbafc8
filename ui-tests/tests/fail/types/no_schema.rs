use structural_schema::StructuralSchema;

struct Cache;

#[derive(StructuralSchema)]
struct Spec {
    cache: Option<Cache>,
}

fn main() {}
