//! Inside `no_nested_defaults`, only serde fills in defaults, and a list key becomes required.
//! example: {"overrides":{"weight":2,"routes":[{"path":"/a"}]}}
//! invalid: {"overrides":{"routes":[{}]}}
//! step: create {"overrides":{}}
//! step: write-back

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    #[structural(no_nested_defaults)]
    overrides: Settings,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq, Default)]
#[serde(default)]
struct Settings {
    weight: u8,
    #[structural(list_map_keys = ["path"])]
    routes: Vec<Route>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct Route {
    #[serde(default)]
    path: String,
}
