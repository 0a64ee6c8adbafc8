use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[structural(map_type = "atomic")]
struct Owner {
    team: String,
}

#[derive(StructuralSchema)]
struct Spec {
    #[serde(flatten)]
    owner: Owner,
}

fn main() {}
