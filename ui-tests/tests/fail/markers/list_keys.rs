use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[serde(rename_all = "camelCase")]
struct Port {
    host_name: String,
    tags: Vec<String>,
    label: Option<String>,
    #[serde(alias = "nr")]
    number: u16,
    #[serde(default)]
    #[structural(no_default)]
    zone: String,
}

#[derive(StructuralSchema)]
#[serde(tag = "type")]
enum Peer {
    Named { name: String },
    Anonymous,
}

#[derive(StructuralSchema)]
struct Spec {
    #[structural(list_map_keys = [])]
    a: Vec<Port>,
    #[structural(list_map_keys = ["host_name"])]
    b: Vec<Port>,
    #[structural(list_map_keys = ["hostName", "hostName"])]
    c: Vec<Port>,
    #[structural(list_map_keys = ["tags"])]
    d: Vec<Port>,
    #[structural(list_map_keys = ["label"])]
    e: Vec<Port>,
    #[structural(list_map_keys = ["number"])]
    f: Vec<Port>,
    #[structural(list_map_keys = ["zone"])]
    g: Vec<Port>,
    #[structural(list_map_keys = ["name"])]
    h: Vec<Peer>,
    #[structural(list_map_keys = ["name"])]
    i: Vec<String>,
}

fn main() {}
