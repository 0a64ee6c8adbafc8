//! `Option` behind type aliases, a full path and a type parameter, so that the field's type tokens
//! do not show whether it is optional.
//! example: {"labels":{},"slot":{}}
//! example: {"labels":{"a":"b"},"ttl":5,"owner":"o","zone":"z","slot":{"value":true}}

use super::*;
use std::collections::BTreeMap;

type Labels = BTreeMap<String, String>;
type OptionAlias<T> = Option<T>;
type OptionalOwner = OptionAlias<String>;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    labels: Labels,
    ttl: OptionAlias<u32>,
    owner: OptionalOwner,
    zone: ::core::option::Option<String>,
    slot: GenericField<Option<bool>>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct GenericField<T> { value: T }
