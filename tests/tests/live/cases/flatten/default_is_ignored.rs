//! serde ignores `default` on a flattened field, so the flattened properties remain required.
//! example: {"size":1,"zone":"a"}
//! example: {"size":1,"region":"eu"}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    #[serde(flatten, default)]
    capacity: CapacityConfig,
    #[serde(flatten, default = "get_default_location")]
    location: Location,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq, Default)]
struct CapacityConfig { size: i32 }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Location { Zone(String), Region(String) }

fn get_default_location() -> Location { Location::Region("eu".into()) }
