use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Leaf<T> {
    value: T,
}
macro_rules! fan {
    ($($name:ident holds $inner:ident),*) => {$(
        #[derive(StructuralSchema)]
        struct $name<T> {
            a: $inner<[T; 1]>,
            b: $inner<[T; 2]>,
            c: $inner<[T; 3]>,
            d: $inner<[T; 4]>,
            e: $inner<[T; 5]>,
        }
    )*};
}
fan!(A holds Leaf, B holds A, C holds B, D holds C);

#[derive(StructuralSchema)]
struct Spec {
    tree: D<u8>,
}

fn main() {}
