use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Three<T> {
    a: T,
    b: T,
    c: T,
}

#[derive(StructuralSchema)]
struct Nine {
    pages: Three<Three<BTreeMap<i32, String>>>,
}

#[derive(StructuralSchema)]
struct Spec {
    first: Nine,
    second: Nine,
    third: Nine,
}

fn main() {}
