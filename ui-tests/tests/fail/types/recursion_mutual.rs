use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Group {
    any: Vec<Rule>,
}

#[derive(StructuralSchema)]
struct Rule {
    name: String,
    group: Option<Box<Group>>,
}

fn main() {}
