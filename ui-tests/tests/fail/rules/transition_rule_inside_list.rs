use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Claim {
    #[structural(validation(rule = "self >= oldSelf"))]
    size: u32,
}

#[derive(StructuralSchema)]
struct Disk {
    claim: Claim,
}

#[derive(StructuralSchema)]
struct Node {
    disks: Vec<Disk>,
}

#[derive(StructuralSchema)]
struct Spec {
    node: Node,
}

fn main() {}
