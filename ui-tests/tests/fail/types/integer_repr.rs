use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[repr(u8)]
enum Level {
    Low = 1,
    High = 2,
}

fn main() {}
