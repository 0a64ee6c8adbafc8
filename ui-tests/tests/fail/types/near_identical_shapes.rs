use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;
use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct SameSum(
    #[structural(min_length = 1, max_length = 10)] String,
    #[structural(min_length = 2, max_length = 9)] String,
);

#[derive(StructuralSchema)]
struct SameLetters(
    #[structural(enum_values = ["ab", "c"])] String,
    #[structural(enum_values = ["a", "bc"])] String,
);

trait Limit {
    const MAX: usize;
}

impl Limit for u8 {
    const MAX: usize = 3;
}

impl Limit for u16 {
    const MAX: usize = 63;
}

#[derive(StructuralSchema)]
struct Names<L: Limit> {
    #[structural(items(max_length = L::MAX))]
    names: Vec<String>,
    #[serde(skip)]
    limit: PhantomData<L>,
}

#[derive(StructuralSchema)]
struct DifferentMarkerConstants(Names<u8>, Names<u16>);

#[derive(StructuralSchema)]
#[serde(untagged)]
enum Maps {
    Short(BTreeMap<String, Names<u8>>),
    Long(BTreeMap<String, Names<u16>>),
}

#[derive(StructuralSchema)]
struct SetAndList(BTreeSet<u8>, Vec<u8>);

#[derive(StructuralSchema)]
struct Port<const DEFAULT: u16> {
    #[serde(default = "number::<DEFAULT>")]
    port: u16,
}

fn number<const N: u16>() -> u16 {
    N
}

#[derive(StructuralSchema)]
struct OtherDefaults(Port<80>, Port<443>);

fn main() {}
