//! An internally tagged enum with `deny_unknown_fields` in an `Option`, a `Vec`, a map and a
//! defaulted field.
//! example: {"chain":[],"perHost":{}}
//! example: {"first":{"do":"Drop"},"chain":[{"do":"Drop"},{"do":"Delay","millis":5},{"do":"Mirror","to":"b"}],"perHost":{"a":{"do":"Delay","millis":1}},"last":{"do":"Mirror","to":"c"}}
//! example: {"first":null,"chain":[],"perHost":{}}

use super::*;
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    first: Option<RouteAction>,
    chain: Vec<RouteAction>,
    per_host: BTreeMap<String, RouteAction>,
    #[serde(default)]
    last: RouteAction,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq, Default)]
#[serde(tag = "do", deny_unknown_fields)]
enum RouteAction {
    #[default]
    Drop,
    Delay { millis: u32 },
    Mirror { to: String },
}
