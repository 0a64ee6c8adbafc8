use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
enum Retention {
    Forever,
    Days(u8),
}

#[derive(StructuralSchema)]
struct Spec {
    #[structural(immutable)]
    keep: Retention,
    #[structural(validation(rule = "self.size() < 3"))]
    patches: Vec<serde_json::Value>,
}

fn main() {}
