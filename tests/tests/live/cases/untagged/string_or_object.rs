//! An untagged string-or-object enum as a required field, and in an `Option`, a `Vec` and a map.
//! example: {"password":"plain","args":[],"env":{}}
//! example: {"password":{"secret":"db","key":"pw"},"user":"app","args":["-v",{"secret":"a"}],"env":{"A":"1","B":{"secret":"b"}}}
//! example: {"password":"plain","user":{"secret":"db"},"args":[],"env":{}}
//! example: {"password":"plain","user":null,"args":[],"env":{}}

use super::*;
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    password: StringOrSecret,
    user: Option<StringOrSecret>,
    args: Vec<StringOrSecret>,
    env: BTreeMap<String, StringOrSecret>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(untagged)]
enum StringOrSecret {
    Literal(String),
    FromSecret { secret: String, key: Option<String> },
}
