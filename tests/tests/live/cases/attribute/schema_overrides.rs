//! `with` on a `serde(with)` field, `embedded_resource`, and `unroll = 2` on a recursive type.
//! example: {"count":"7","manifest":{"apiVersion":"v1","kind":"ConfigMap","data":{"a":"b"}}}
//! example: {"count":"7","route":{"receiver":"a","routes":[{"receiver":"b"}]}}
//! invalid: {"count":7}
//! invalid: {"count":"x"}
//! invalid: {"count":"7","manifest":{"data":{}}}
//! invalid: {"count":"7","route":{"receiver":"a","routes":[{"receiver":3}]}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    #[serde(with = "as_string")]
    #[structural(with = String, pattern = "^[0-9]{1,2}$")]
    count: u8,
    #[structural(embedded_resource)]
    manifest: Option<serde_json::Map<String, serde_json::Value>>,
    route: Option<Route>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct Route {
    receiver: String,
    #[serde(default)]
    #[structural(unroll = 2)]
    routes: Vec<Route>,
}

mod as_string {
    pub fn serialize<S: serde::Serializer>(value: &u8, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(value)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
        <String as serde::Deserialize>::deserialize(deserializer)?
            .parse()
            .map_err(serde::de::Error::custom)
    }
}
