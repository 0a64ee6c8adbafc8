use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[structural(max_properties = 1)]
struct Either {
    a: Option<u8>,
    b: Option<u8>,
}

#[derive(StructuralSchema)]
#[structural(enum_values = ["red"])]
struct Colour(String);

#[derive(StructuralSchema)]
struct Spec {
    #[structural(enum_values = ["blue"])]
    a: Colour,
    #[structural(enum_values = ["long"], max_length = 2)]
    b: String,
}

fn main() {}
