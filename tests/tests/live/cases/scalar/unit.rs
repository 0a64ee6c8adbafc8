//! Required fields of type `()`, a unit struct and `PhantomData`, which serialize as null.
//! example: {"name":"a","reserved":null,"marker":null,"phantom":null}

use super::*;
use std::marker::PhantomData;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    name: String,
    reserved: (),
    marker: UnitMarker,
    phantom: PhantomData<String>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
struct UnitMarker;
