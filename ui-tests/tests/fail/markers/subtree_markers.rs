use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    #[structural(nullable)]
    required: Vec<Plain>,
    #[structural(no_nested_defaults)]
    plain: Plain,
    #[structural(no_nested_defaults)]
    guarded: Guarded,
    #[structural(immutable)]
    hidden: Hidden,
}

#[derive(StructuralSchema)]
struct Plain {
    name: String,
}

#[derive(StructuralSchema)]
struct Guarded {
    #[serde(default)]
    #[structural(immutable)]
    size: u8,
}

#[derive(StructuralSchema)]
#[structural(no_nested_defaults)]
struct Hidden {
    #[serde(default)]
    size: u8,
}

fn main() {}
