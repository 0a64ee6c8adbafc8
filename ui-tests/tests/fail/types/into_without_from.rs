use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Written {
    name: String,
}

#[derive(StructuralSchema)]
#[serde(into = "Written")]
struct Tuple {
    name: String,
    pair: Option<(u8, String)>,
}

#[derive(StructuralSchema)]
#[serde(into = "Written")]
struct Undeclared {
    #[serde(deserialize_with = "trimmed")]
    name: String,
}

#[derive(StructuralSchema)]
#[serde(into = "Written")]
struct Unsatisfiable {
    name: String,
    #[structural(minimum = 300)]
    weight: Option<u8>,
}

#[derive(StructuralSchema)]
#[serde(into = "Written")]
struct NeverWritten {
    name: String,
    weight: u8,
}

fn main() {}
