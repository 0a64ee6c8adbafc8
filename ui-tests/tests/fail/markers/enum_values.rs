use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    #[structural(enum_values = [])]
    a: String,
    #[structural(enum_values = ["80"])]
    b: u16,
    #[structural(enum_values = [80, 443])]
    c: u8,
}

fn main() {}
