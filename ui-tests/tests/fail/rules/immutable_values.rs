use std::collections::BTreeMap;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    #[structural(immutable)]
    free_form: BTreeMap<String, serde_json::Value>,
    #[structural(immutable)]
    ratio: f32,
    #[structural(immutable)]
    address: std::net::IpAddr,
    #[structural(immutable, max_properties = 8)]
    by_address: BTreeMap<std::net::Ipv6Addr, String>,
    #[structural(immutable)]
    unbounded_list: Vec<Item>,
    #[structural(immutable)]
    unbounded_map: BTreeMap<String, Item>,
    #[structural(immutable, max_items = 256)]
    too_large: Vec<Items>,
    #[structural(immutable, embedded_resource)]
    resource: k8s_openapi::api::core::v1::ConfigMap,
    #[structural(immutable)]
    overrides: Overrides,
}

#[derive(StructuralSchema)]
struct Item {
    note: Option<String>,
}

#[derive(StructuralSchema)]
struct Items {
    #[structural(max_items = 256)]
    items: Vec<Item>,
}

#[derive(StructuralSchema)]
struct Overrides {
    #[structural(partial)]
    port: k8s_openapi::api::core::v1::ContainerPort,
}

fn main() {}
