use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Reference {
    name: String,
    namespace: String,
}

#[derive(StructuralSchema)]
struct Spec {
    #[structural(immutable, list_map_keys = ["name", "namespace"])]
    sources: Vec<Reference>,
}

fn main() {}
