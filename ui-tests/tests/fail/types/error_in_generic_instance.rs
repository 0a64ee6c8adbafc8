use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Named<T> {
    #[structural(max_length = 63)]
    value: T,
}

#[derive(StructuralSchema)]
struct Spec {
    host: Named<String>,
    port: Named<u16>,
}

fn main() {}
