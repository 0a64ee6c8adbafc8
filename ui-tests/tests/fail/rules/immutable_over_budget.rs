use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Disk {
    name: String,
    #[structural(immutable)]
    class: String,
}

#[derive(StructuralSchema)]
struct Spec {
    #[structural(list_map_keys = ["name"])]
    disks: Vec<Disk>,
}

fn main() {}
