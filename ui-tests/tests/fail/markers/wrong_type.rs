use structural_schema::StructuralSchema;

type Replicas = Option<i32>;

#[derive(StructuralSchema)]
struct Spec {
    #[structural(max_length = 63)]
    replicas: Replicas,
    #[structural(pattern = "^a")]
    hosts: Vec<String>,
    #[structural(min_items = 1, items(minimum = 1))]
    zones: Vec<String>,
    #[structural(values(max_length = 3))]
    name: String,
    #[structural(max_properties = 3)]
    extra: serde_json::Value,
}

fn main() {}
