//! A skipped marker parameter that has no schema, a lifetime parameter and a const parameter.
//! example: {"secret":{"name":"s"},"banner":{"text":"hi"},"servers":{"items":["a"]}}

use super::*;
use std::borrow::Cow;
use std::marker::PhantomData;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    secret: TypedReference<SecretKind>,
    banner: BannerText<'static>,
    servers: BoundedList<String, 3>,
}

#[derive(Clone, Debug, PartialEq)]
struct SecretKind;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct TypedReference<K> {
    name: String,
    #[serde(skip)]
    kind: PhantomData<K>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct BannerText<'a> { text: Cow<'a, str> }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct BoundedList<T, const MAX: usize> { items: Vec<T> }
