use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    port: u16,
    #[serde(alias = "port")]
    target: u16,
}

fn main() {}
