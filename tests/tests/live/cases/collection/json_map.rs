//! `serde_json::Value` inside a `serde_json::Map`, a `BTreeMap` and a `Vec`.
//! example: {"settings":{"a":1,"b":{"c":[1,{"d":"e"}]}},"plugins":{"x":{"on":true},"y":"off"},"patches":[{"op":"add","value":{"k":1}},3]}
//! example: {"settings":{"gone":null},"plugins":{"gone":null},"patches":[null]}

use super::*;
use serde_json::{Map, Value};
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    settings: Map<String, Value>,
    plugins: BTreeMap<String, Value>,
    patches: Vec<Value>,
}
