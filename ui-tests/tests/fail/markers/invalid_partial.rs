use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Custom {
    name: String,
}

#[derive(StructuralSchema)]
struct Fixed {
    #[structural(immutable)]
    name: String,
    port: k8s_openapi::api::core::v1::ContainerPort,
}

#[derive(StructuralSchema)]
struct Spec {
    #[structural(partial)]
    own: Custom,
    #[structural(partial)]
    fixed: Fixed,
}

fn main() {}
