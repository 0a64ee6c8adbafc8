use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct MaxBound(#[structural(maximum = i64::MAX)] i64);

#[derive(StructuralSchema)]
struct Rounded(#[structural(maximum = 9007199254740993)] i64);

#[derive(StructuralSchema)]
struct Fraction(#[structural(minimum = 0.5)] i32);

#[derive(StructuralSchema)]
struct Step(#[structural(multiple_of = 0.5)] f64);

fn main() {}
