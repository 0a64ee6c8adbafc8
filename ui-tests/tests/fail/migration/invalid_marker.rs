use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Spec {
    #[schemars(length(max = 1))]
    count: u8,
    #[garde(range(min = 300))]
    percent: u8,
    #[schemars(inner(email))]
    ports: Vec<u16>,
    #[x_kube(merge_strategy = ListMerge::Map(vec!["id".into()]))]
    peers: Vec<Peer>,
}

#[derive(StructuralSchema)]
#[x_kube(validation = Rule::new("self.nmae != ''").message("needs a name"))]
struct Peer {
    name: String,
}

fn main() {}
