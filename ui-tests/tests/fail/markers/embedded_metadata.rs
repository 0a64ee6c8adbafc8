use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Meta {
    name: String,
    owner: Option<String>,
}

#[derive(StructuralSchema)]
#[serde(rename_all = "camelCase")]
struct Object {
    api_version: String,
    kind: String,
    metadata: Meta,
}

#[derive(StructuralSchema)]
struct Spec {
    #[structural(embedded_resource)]
    object: Object,
}

fn main() {}
