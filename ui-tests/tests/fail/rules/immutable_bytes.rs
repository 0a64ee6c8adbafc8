use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Certificate {
    #[structural(format = "byte")]
    der: String,
}

#[derive(StructuralSchema)]
struct Spec {
    #[structural(immutable, format = "byte")]
    key: Option<String>,
    #[structural(immutable)]
    chain: Vec<Certificate>,
    #[structural(immutable, pattern = "^[A-Za-z0-9+/]*=*$")]
    mended: String,
}

fn main() {}
