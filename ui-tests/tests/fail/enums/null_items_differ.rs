use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(tag = "type")]
enum Series {
    Dense { points: Vec<u8> },
    Sparse { points: Vec<Option<u8>> },
}

fn main() {}
