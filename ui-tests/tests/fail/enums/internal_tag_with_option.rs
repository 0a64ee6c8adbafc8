use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Tls {
    secret: String,
}

#[derive(StructuralSchema)]
#[serde(tag = "type")]
enum Listener {
    Https(Option<Tls>),
}

fn main() {}
