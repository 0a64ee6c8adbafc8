//! `Option<Option<T>>`, without attributes and with `default` and `skip_serializing_if`.
//! example: {}
//! example: {"ttl":30,"owner":"ops"}
//! example: {"ttl":null,"owner":null}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    ttl: Option<Option<i32>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    owner: Option<Option<String>>,
}
