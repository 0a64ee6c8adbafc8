use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Node {
    #[structural(unroll = 1000)]
    next: Option<Box<Node>>,
}

fn main() {}
