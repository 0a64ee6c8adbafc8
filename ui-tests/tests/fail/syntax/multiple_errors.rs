use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    #[structural(max_lenght = 3, minimum)]
    a: String,
    #[structural(pattern = "a", pattern = "b")]
    b: String,
    #[structural(json_schema, max_items = -1, minimum = "1")]
    c: String,
    #[structural(list_map_keys = "name", validation(rul = "true"))]
    d: String,
    #[structural(opaque, with = String)]
    e: String,
}

#[derive(StructuralSchema)]
struct Parent {
    #[structural(max_length = 3)]
    spec: Spec,
}

fn main() {}
