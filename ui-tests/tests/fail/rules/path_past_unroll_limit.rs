use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[structural(validation(rule = "true", field_path = ".next.next.name"))]
struct Node {
    name: String,
    #[structural(unroll = 1)]
    next: Option<Box<Node>>,
}

fn main() {}
