use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Source {
    url: Option<String>,
    name: String,
    free: Option<serde_json::Value>,
    #[serde(rename = "a b")]
    odd: Option<u8>,
}

#[derive(StructuralSchema)]
struct Spec {
    #[structural(exactly_one_of = [])]
    a: Source,
    #[structural(exactly_one_of = ["url", "url"])]
    b: Source,
    #[structural(exactly_one_of = ["url", "path"])]
    c: Source,
    #[structural(at_most_one_of = ["url", "name"])]
    d: Source,
    #[structural(at_least_one_of = ["url", "free"])]
    e: Source,
    #[structural(at_least_one_of = ["url", "a b"])]
    f: Source,
}

fn main() {}
