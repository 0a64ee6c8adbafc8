use crate::shape::{Float, Shape};
use serde_json::{Map, Number, Value};
use std::collections::BTreeMap;

impl_shapes! {
    Value => Shape::Any;
    Number => Shape::Float(&Float { name: "Number", format: None });
}

impl_same_shape! {
    Map<String, Value> => BTreeMap<String, Value>;
}
