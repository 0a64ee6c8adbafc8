use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(from = "String", into = "String")]
struct Domain(String);

#[derive(StructuralSchema)]
struct Database {
    #[serde(skip_serializing)]
    password: Option<String>,
}

#[derive(StructuralSchema)]
struct Spec {
    #[structural(immutable)]
    domain: Domain,
    #[structural(immutable)]
    database: Database,
}

#[derive(StructuralSchema)]
struct Skipped {
    #[serde(skip_serializing_if = "is_none_or_empty")]
    #[structural(immutable)]
    zone: Option<String>,
}

#[derive(StructuralSchema)]
struct Unread {
    #[serde(skip_deserializing)]
    #[structural(immutable)]
    zone: String,
}

#[derive(StructuralSchema)]
struct Raw {
    #[structural(immutable)]
    name: String,
}

#[derive(StructuralSchema)]
#[serde(from = "Raw", into = "Raw")]
struct Normalized(String);

#[derive(StructuralSchema)]
struct WithoutConversion {
    #[structural(lossless)]
    name: String,
}

fn main() {}
