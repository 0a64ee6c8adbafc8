use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(deny_unknown_fields)]
struct Spec {
    #[serde(skip_deserializing)]
    uid: String,
}

fn main() {}
