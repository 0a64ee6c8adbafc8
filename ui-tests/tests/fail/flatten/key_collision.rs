use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Credentials {
    #[serde(rename = "secretName")]
    secret: String,
}

#[derive(StructuralSchema)]
#[serde(rename_all = "camelCase")]
struct Spec {
    secret_name: String,
    #[serde(flatten)]
    credentials: Credentials,
}

fn main() {}
