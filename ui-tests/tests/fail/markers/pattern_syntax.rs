use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Literals {
    #[structural(pattern = "^(?!kube-)")]
    lookahead: String,
    #[schemars(regex(pattern = r"(a)\1"))]
    backreference: String,
    #[structural(pattern = "(?x)a")]
    flag: String,
    #[structural(pattern = r"a\Z")]
    escape: String,
    #[structural(pattern = "a*+")]
    possessive: String,
    #[structural(pattern = "*.yaml")]
    glob: String,
    #[structural(pattern = "a{1,2048}")]
    count: String,
    #[structural(items(pattern = "(a"))]
    unclosed: Vec<String>,
    #[structural(pattern = "a)")]
    unopened: String,
    #[structural(pattern = "[a-z")]
    class: String,
}

const NO_DASH_AT_END: &str = "(?<!-)$";

#[derive(StructuralSchema)]
struct Constant {
    #[structural(pattern = NO_DASH_AT_END)]
    name: String,
}

fn main() {}
