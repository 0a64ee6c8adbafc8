use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Range {
    min: u8,
    steps: Vec<u8>,
}

#[derive(StructuralSchema)]
struct Spec {
    #[structural(validation(rule = " "))]
    a: u8,
    #[structural(validation(rule = "true", message = " "))]
    b: u8,
    #[structural(validation(rule = "true", message = "one\ntwo"))]
    c: u8,
    #[structural(validation(rule = "true &&\ntrue"))]
    d: u8,
    #[structural(validation(rule = "true", reason = "Forbidden"))]
    e: u8,
    #[structural(validation(rule = "self != 'oldSelf'", optional_old_self))]
    f: String,
    #[structural(validation(rule = "true", field_path = ".minimum"))]
    g: Range,
    #[structural(validation(rule = "true", field_path = ".steps.first"))]
    h: Range,
    #[structural(validation(rule = "true", field_path = "min"))]
    i: Range,
}

fn main() {}
