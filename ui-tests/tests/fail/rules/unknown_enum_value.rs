use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Fast,
    Safe,
}

#[derive(StructuralSchema)]
#[serde(tag = "type")]
#[structural(validation = "self.type != 'Bukcet' || has(self.region)")]
enum Storage {
    Bucket { region: Option<String> },
    Disk,
}

#[derive(StructuralSchema)]
struct Spec {
    #[structural(validation = "self == 'Fast'")]
    mode: Mode,
    #[structural(enum_values = ["get", "list"], validation = "self in ['get', 'delete']")]
    verb: String,
}

fn main() {}
