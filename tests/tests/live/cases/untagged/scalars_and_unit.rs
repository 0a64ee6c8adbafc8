//! Untagged enums of scalars. The unit variant `Unlimited` serializes as null.
//! example: {"params":{"a":true,"b":3,"c":0.5,"d":"x"},"limit":5}
//! example: {"params":{},"limit":null}

use super::*;
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    params: BTreeMap<String, ParameterValue>,
    limit: OptionalLimit,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum ParameterValue { Flag(bool), Integer(i64), Float(f64), Text(String) }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum OptionalLimit { AtMost(u32), Unlimited }
