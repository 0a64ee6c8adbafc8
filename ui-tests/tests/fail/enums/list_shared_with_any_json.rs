use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(tag = "type", content = "with")]
enum Step {
    Run(Vec<String>),
    Plugin(serde_json::Value),
}

fn main() {}
