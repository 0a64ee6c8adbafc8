use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Page<T> {
    entries: Vec<T>,
}

#[derive(StructuralSchema)]
enum Entry {
    File(String),
    Folder { page: Page<Entry> },
}

fn main() {}
