//! `can_skip_checks` accepts `Name` by its field's type name, so `Spec` reports the error.
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct String {
    bytes: Vec<u8>,
}

#[derive(StructuralSchema)]
struct Name {
    #[structural(max_length = 63)]
    text: String,
}

#[derive(StructuralSchema)]
struct Spec {
    names: Vec<Name>,
}

// Here `can_skip_checks` accepts the enclosing type too.
mod nested {
    use super::Name as String;

    #[derive(structural_schema::StructuralSchema)]
    pub(crate) struct Alias {
        name: Option<String>,
    }
}

#[derive(StructuralSchema)]
struct Status {
    alias: nested::Alias,
}

mod foreign {
    pub struct String;
}

#[derive(StructuralSchema)]
struct WithoutSchema {
    #[structural(max_length = 63)]
    text: foreign::String,
}

fn main() {}
