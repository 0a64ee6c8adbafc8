use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    #[structural(immutable)]
    untyped: Parent,
    #[structural(immutable)]
    untagged: Untagged,
    #[structural(immutable)]
    shared_key: SharedKey,
    #[structural(immutable)]
    null_key: NullKey,
    #[structural(immutable)]
    odd_name: UnselectableName,
    #[structural(immutable)]
    flattened_map: FlattenedMap,
    #[structural(immutable)]
    hidden_default: HiddenDefault,
    #[serde(default)]
    #[structural(immutable, no_default)]
    own_hidden_default: u8,
}

#[derive(StructuralSchema)]
struct Parent {
    keep: Keep,
    note: Option<String>,
}

#[derive(StructuralSchema)]
enum Keep {
    Forever,
    Days(u8),
}

#[derive(StructuralSchema)]
#[serde(untagged)]
enum Untagged {
    Small { size: u8 },
    Large { size: u32 },
}

#[derive(StructuralSchema)]
#[serde(tag = "type")]
enum SharedKey {
    Above { value: u8 },
    Present { value: bool },
}

#[derive(StructuralSchema)]
enum NullKey {
    Name(Option<String>),
    Id(u8),
}

#[derive(StructuralSchema)]
struct UnselectableName {
    #[serde(rename = "display name")]
    name: Option<String>,
}

#[derive(StructuralSchema)]
struct FlattenedMap {
    name: Option<String>,
    #[serde(flatten)]
    others: std::collections::BTreeMap<String, Option<String>>,
}

#[derive(StructuralSchema)]
struct HiddenDefault {
    #[serde(default)]
    #[structural(no_default)]
    token: String,
}

fn main() {}
