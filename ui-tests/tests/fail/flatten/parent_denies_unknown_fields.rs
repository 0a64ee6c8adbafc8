use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(tag = "mode")]
enum Tracing {
    Off,
    Sampled { percent: u8 },
}

#[derive(StructuralSchema)]
#[serde(deny_unknown_fields)]
struct Spec {
    #[serde(flatten)]
    tracing: Tracing,
}

fn main() {}
