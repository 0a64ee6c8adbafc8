use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    #[structural(default = "1")]
    count: u8,
    #[structural(default = [])]
    name: String,
    #[structural(default = 11, maximum = 10)]
    retries: u8,
    #[structural(default = 1.5)]
    whole: u8,
    #[structural(default = 9007199254740993)]
    large: i64,
    #[structural(default = "fast")]
    mode: Mode,
}

#[derive(StructuralSchema)]
enum Mode {
    Fast,
}

#[derive(StructuralSchema)]
struct Retry {
    #[structural(default = 3)]
    attempts: u8,
}

#[derive(StructuralSchema)]
#[serde(tag = "type")]
enum InVariant {
    Never,
    Limited(Retry),
}

#[derive(StructuralSchema)]
struct InFlattenedOption {
    #[serde(flatten)]
    retry: Option<Retry>,
}

#[derive(StructuralSchema)]
struct BesideMap {
    #[structural(default = 3)]
    attempts: u8,
    #[serde(flatten)]
    others: BTreeMap<String, u8>,
}

#[derive(StructuralSchema)]
#[structural(exactly_one_of = ["days", "count"])]
struct AlwaysSet {
    #[structural(default = 3)]
    days: Option<u8>,
    count: Option<u8>,
}

#[derive(StructuralSchema)]
#[structural(resource)]
struct Root {
    #[structural(default = "Root")]
    kind: String,
}

fn main() {}
