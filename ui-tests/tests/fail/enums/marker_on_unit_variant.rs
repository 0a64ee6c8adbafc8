use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
enum Level {
    #[structural(max_length = 3)]
    Low,
}

fn main() {}
