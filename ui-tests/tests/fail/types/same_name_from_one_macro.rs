use structural_schema::StructuralSchema;

// Both types are named `Duplicate` and have the same line and column.
macro_rules! twin {
    ($module:ident, $value:ty) => {
        mod $module {
            #[derive(structural_schema::StructuralSchema)]
            pub struct Duplicate {
                value: $value,
            }
        }
    };
}

twin!(left, String);
twin!(right, bool);

#[derive(StructuralSchema)]
struct Spec {
    pair: (left::Duplicate, right::Duplicate),
}

fn main() {}
