use structural_schema::StructuralSchema;

const LIMIT: i32 = -1;

#[derive(StructuralSchema)]
struct Spec {
    #[structural(max_length = LIMIT)]
    a: String,
    #[structural(max_description = LIMIT)]
    b: String,
}

fn main() {}
