use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Tree(Vec<Tree>);

fn main() {}
