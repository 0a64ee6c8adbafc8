use structural_schema::StructuralSchema;

macro_rules! wide {
    ($($name:ident)*) => {
        #[derive(StructuralSchema)]
        struct Wide { $($name: u8),* }
        #[derive(StructuralSchema)]
        #[serde(untagged)]
        #[allow(non_camel_case_types)]
        enum Each<T> { $($name(T)),* }
    };
}
wide!(a b c d e f g h i j k l m n o p q r s t u v w x y z);

#[derive(StructuralSchema)]
struct Spec {
    #[serde(flatten)]
    all: Each<Each<Wide>>,
}

fn main() {}
