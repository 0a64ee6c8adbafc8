use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(untagged)]
enum Size {
    #[structural(validation(rule = "self.min < self.max"))]
    Range {
        min: u8,
        max: u8,
    },
    Fixed {
        count: u8,
    },
}

fn main() {}
