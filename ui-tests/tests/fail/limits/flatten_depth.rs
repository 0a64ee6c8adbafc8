use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(untagged)]
enum Layer<T> {
    Only(T),
}

type Five<T> = Layer<Layer<Layer<Layer<Layer<T>>>>>;

#[derive(StructuralSchema)]
#[serde(untagged)]
enum Spec {
    Deep(Five<Five<Five<Five<Five<u8>>>>>),
    Text(String),
}

fn main() {}
