use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(tag = "type")]
enum Peers {
    Ordered {
        hosts: Vec<String>,
    },
    Unique {
        #[structural(list_type = "set")]
        hosts: Vec<String>,
    },
}

fn main() {}
