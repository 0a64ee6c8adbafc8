use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Service {
    r#type: String,
}

#[derive(StructuralSchema)]
#[serde(tag = "type")]
enum Expose {
    Hidden,
    Service(Service),
}

fn main() {}
