use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[structural(validation(rule = "self.from < self.to"))]
struct Window {
    from: u8,
    to: u8,
}

#[derive(StructuralSchema)]
#[serde(tag = "type", content = "with")]
enum Trigger {
    Cron(String),
    Between(Window),
}

fn main() {}
