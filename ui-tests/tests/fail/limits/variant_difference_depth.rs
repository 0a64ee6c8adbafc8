use structural_schema::StructuralSchema;

type Seven<T> = Vec<Vec<Vec<Vec<Vec<Vec<Vec<T>>>>>>>;

#[derive(StructuralSchema)]
#[serde(untagged)]
enum Spec {
    Numbers(Seven<Seven<Seven<Vec<u8>>>>),
    Words(Seven<Seven<Seven<Vec<String>>>>),
}

fn main() {}
