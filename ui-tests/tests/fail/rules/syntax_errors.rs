use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    #[structural(validation = "size(self > 0")]
    unclosed: String,
    #[structural(validation = "size(self) > 0)")]
    unopened: String,
    #[structural(validation = "self in ['a')")]
    mismatched: String,
    #[structural(validation = "self != 'it's'")]
    unterminated: String,
}

fn main() {}
