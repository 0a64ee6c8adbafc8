use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[structural(allow_unknown_variants)]
enum Arch {
    Amd64,
}

fn main() {}
