use structural_schema::StructuralSchema;

use structural_schema::MinimalObjectMeta;

#[derive(StructuralSchema)]
#[structural(resource)]
struct Backup {
    #[structural(max_properties = 2)]
    metadata: MinimalObjectMeta,
}

#[derive(StructuralSchema)]
#[structural(resource, map_type = "atomic")]
struct Restore {
    status: Option<String>,
}

#[derive(StructuralSchema)]
#[structural(resource(name(min_length = 9, max_length = 8)))]
struct Schedule {
    spec: String,
}

fn main() {}
