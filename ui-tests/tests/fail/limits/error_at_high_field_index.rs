macro_rules! wide {
    ($($field:ident)*; $last:ident) => {
        #[derive(structural_schema::StructuralSchema)]
        struct Spec {
            $($field: [u8; 1],)*
            $last: (String, u16),
        }
    };
}

wide!(a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9
    c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 d0 d1 d2 d3; backend);

fn main() {}
