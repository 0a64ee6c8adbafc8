use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroI8;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
enum Level {
    Low,
    High,
}

#[derive(StructuralSchema)]
enum Keep {
    Forever,
    Days(u8),
}

#[derive(StructuralSchema)]
#[serde(untagged)]
enum Size {
    Count(u8),
    Level(Level),
}

#[derive(StructuralSchema)]
#[structural(multiple_of = 4)]
struct Quad(u8);

#[derive(StructuralSchema)]
#[structural(enum_values = [1, 2])]
struct Version(u8);

#[derive(StructuralSchema)]
struct Port {
    udp: bool,
}

#[derive(StructuralSchema)]
struct Numbers {
    #[structural(enum_values = [0])]
    zero: NonZeroI8,
    #[structural(minimum = 0, maximum = 0)]
    only_zero: NonZeroI8,
    #[structural(multiple_of = 6, minimum = 1, maximum = 11)]
    two_steps: Quad,
    #[structural(enum_values = [2, 3], multiple_of = 2)]
    odd: u8,
    #[structural(enum_values = [0.5, 1.0], exclusive_maximum = 1)]
    excluded: f64,
    #[structural(minimum = 3)]
    unlisted: Version,
    #[structural(format = "int32", minimum = 3000000000)]
    wide: u64,
    #[structural(minimum = 300)]
    variant: Size,
    #[structural(minimum = 3000000000)]
    int_or_string: IntOrString,
}

#[derive(StructuralSchema)]
struct Strings {
    #[structural(max_length = 2)]
    short: Level,
    #[structural(min_length = 8)]
    long: Keep,
    #[structural(enum_values = ["Middle"])]
    no_variant: Size,
    #[structural(max_length = 8, format = "uuid")]
    id: String,
}

#[derive(StructuralSchema)]
struct Collections {
    #[structural(min_items = 3)]
    flags: BTreeSet<bool>,
    #[structural(min_items = 3, list_map_keys = ["udp"])]
    ports: Vec<Port>,
    #[structural(min_properties = 3)]
    by_level: BTreeMap<Level, u8>,
    #[structural(min_properties = 2)]
    one_key: Keep,
}

#[derive(StructuralSchema)]
#[structural(resource, max_properties = 3)]
struct Root {
    spec: String,
}

fn main() {}
