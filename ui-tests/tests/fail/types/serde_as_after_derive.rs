use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde_with::serde_as]
#[derive(serde::Serialize)]
struct Spec {
    #[serde_as(as = "serde_with::DisplayFromStr")]
    quota: u64,
}

fn main() {}
