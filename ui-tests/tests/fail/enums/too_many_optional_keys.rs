use structural_schema::StructuralSchema;

type O = Option<u8>;

#[derive(StructuralSchema)]
#[serde(untagged, deny_unknown_fields)]
enum Probe {
    Path(String),
    Full { a: O, b: O, c: O, d: O, e: O, f: O, g: O },
}

fn main() {}
