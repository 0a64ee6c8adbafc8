use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Size(Quantity);

#[derive(StructuralSchema)]
struct Spec {
    #[structural(minimum = 1)]
    cpu: Quantity,
    #[structural(multiple_of = 1024)]
    disk: Option<Size>,
    #[structural(values(maximum = 8))]
    limits: BTreeMap<String, Quantity>,
    #[structural(enum_values = [1, 2])]
    gpus: Quantity,
    #[structural(max_length = 8, enum_values = ["2Mi", "1Gi"])]
    page: Quantity,
}

fn main() {}
