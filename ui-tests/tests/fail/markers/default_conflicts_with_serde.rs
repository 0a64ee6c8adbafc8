use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    #[structural(default = None)]
    null: Option<u8>,
    #[serde(alias = "other")]
    #[structural(default = 1)]
    aliased: u8,
    #[serde(skip_serializing)]
    #[structural(default = 1)]
    unwritten: u8,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[structural(default = [1])]
    omitted: Vec<u8>,
    #[serde(default)]
    #[structural(default = 1, no_default)]
    hidden: u8,
}

#[derive(StructuralSchema)]
struct Count(#[structural(default = 1)] u8);

fn main() {}
