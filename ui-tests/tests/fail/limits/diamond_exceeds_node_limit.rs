use structural_schema::StructuralSchema;

macro_rules! diamond {
    ($last:ident) => { #[derive(StructuralSchema)] struct $last { leaf: u8 } };
    ($name:ident $next:ident $($rest:ident)*) => {
        #[derive(StructuralSchema)]
        struct $name { left: Box<$next>, right: Box<$next> }
        diamond!($next $($rest)*);
    };
}
diamond!(A0 A1 A2 A3 A4 A5 A6 A7 A8 A9 B0 B1 B2 B3 B4 B5 B6 B7 B8 B9
    C0 C1 C2 C3 C4 C5 C6 C7 C8 C9 D0);

fn main() {}
