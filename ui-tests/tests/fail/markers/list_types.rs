use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
#[structural(map_type = "atomic")]
struct User {
    name: String,
}

#[derive(StructuralSchema)]
struct Spec {
    #[structural(list_type = "unique")]
    a: Vec<u8>,
    #[structural(list_type = "set")]
    b: Vec<Option<u8>>,
    #[structural(list_type = "set")]
    c: Vec<User>,
    #[structural(list_type = "map")]
    d: Vec<User>,
    #[structural(list_type = "atomic", list_map_keys = ["name"])]
    e: Vec<User>,
    #[structural(map_type = "whole")]
    f: User,
}

fn main() {}
