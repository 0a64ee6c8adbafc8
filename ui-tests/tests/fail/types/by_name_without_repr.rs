use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[structural(by_name)]
enum Level {
    Low,
    High,
}

fn main() {}
