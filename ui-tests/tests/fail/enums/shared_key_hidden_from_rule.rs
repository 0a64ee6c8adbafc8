use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(tag = "op")]
enum Matcher {
    #[structural(validation(rule = "self.value > 0"))]
    Above {
        value: i64,
    },
    Present {
        value: bool,
    },
}

fn main() {}
