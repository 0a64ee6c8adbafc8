use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
enum Retention {
    Forever,
    Window {
        #[structural(immutable)]
        days: u8,
    },
}

fn main() {}
