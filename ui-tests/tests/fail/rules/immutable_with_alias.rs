use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Storage {
    #[structural(immutable)]
    class: String,
}

#[derive(StructuralSchema)]
struct AliasedField {
    #[serde(alias = "disk")]
    storage: Storage,
}

#[derive(StructuralSchema)]
enum AliasedVariant {
    #[serde(alias = "Disk")]
    Volume(Storage),
}

#[derive(StructuralSchema)]
enum Tier {
    #[serde(alias = "Cheap")]
    Cold,
}

#[derive(StructuralSchema)]
struct AliasedKeys {
    tiers: std::collections::BTreeMap<Tier, Storage>,
}

fn main() {}
