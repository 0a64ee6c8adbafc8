use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[structural(max_length = 5)]
struct Name(String);

#[derive(StructuralSchema)]
struct Spec {
    #[structural(minimum = 300)]
    weight: u8,
    #[structural(exclusive_minimum = 1, exclusive_maximum = 2)]
    count: u8,
    #[structural(min_length = 6)]
    name: Name,
    #[structural(multiple_of = 512, minimum = 1)]
    block: u8,
    #[structural(max_items = 1)]
    pair: [u8; 2],
}

fn main() {}
