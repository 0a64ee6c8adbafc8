use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Tree<T> {
    value: T,
    children: Vec<Self>,
}

fn main() {}
