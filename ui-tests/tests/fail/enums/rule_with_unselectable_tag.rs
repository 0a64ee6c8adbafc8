use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(tag = "@type")]
enum Size {
    #[structural(validation(rule = "self.min < self.max"))]
    Range { min: u8, max: u8 },
}

fn main() {}
