use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(tag = "type")]
enum Note {
    Text { metadata: String },
    Count { metadata: u8 },
}

fn main() {}
