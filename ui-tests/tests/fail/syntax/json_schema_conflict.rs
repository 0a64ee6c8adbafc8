use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[structural(json_schema, from_json_schema)]
struct Spec;

fn main() {}
