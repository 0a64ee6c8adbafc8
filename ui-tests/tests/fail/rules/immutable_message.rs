use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Blank {
    #[structural(immutable(message = " "))]
    name: String,
}

#[derive(StructuralSchema)]
struct Assigned {
    #[structural(immutable = "cannot be changed")]
    name: String,
}

fn main() {}
