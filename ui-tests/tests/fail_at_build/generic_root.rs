use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(tag = "type")]
enum Source<T> {
    Inline(T),
}

fn main() {
    let _ = structural_schema::schema_for::<Source<String>>();
}
