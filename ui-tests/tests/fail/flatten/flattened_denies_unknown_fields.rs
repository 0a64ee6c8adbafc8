use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(tag = "mode", deny_unknown_fields)]
enum Tracing {
    Sampled { percent: u8 },
}

#[derive(StructuralSchema)]
struct Owner {
    team: String,
}

#[derive(StructuralSchema)]
struct Spec {
    #[serde(flatten)]
    tracing: Tracing,
    #[serde(flatten)]
    owner: Owner,
}

fn main() {}
