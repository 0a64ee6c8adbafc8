use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Owner {
    team: String,
}

#[derive(StructuralSchema)]
struct Spec {
    #[serde(flatten)]
    #[structural(title = "Owner")]
    owner: Owner,
}

#[derive(StructuralSchema)]
#[serde(tag = "type")]
enum Size {
    #[structural(example = 1)]
    Fixed { count: u8 },
}

#[derive(StructuralSchema)]
#[structural(no_default)]
struct Region(String);

fn main() {}
