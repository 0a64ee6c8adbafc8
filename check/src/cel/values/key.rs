//! A scalar as the key of a Go map, in which `1`, `1u` and `1.0` are distinct.

use super::{StringValue, Value};
use chrono::{DateTime, FixedOffset, TimeDelta};
use serde_json::Value as Json;
use std::rc::Rc;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MapKey<'v> {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    /// The bit pattern of the `f64`.
    Double(u64),
    Text(StringValue<'v>),
    Bytes(Rc<[u8]>),
    Duration(TimeDelta),
    Timestamp(DateTime<FixedOffset>),
    Type(&'v str),
}

impl<'v> MapKey<'v> {
    /// Converts `value` to a key. Returns `None` if `value` is not a scalar.
    pub fn new(value: &Value<'v>) -> Option<Self> {
        Some(match value {
            Value::Null => MapKey::Null,
            Value::Bool(flag) => MapKey::Bool(*flag),
            Value::Int(number) => MapKey::Int(*number),
            Value::Uint(number) => MapKey::Uint(*number),
            Value::Double(number) => MapKey::from_double(*number),
            Value::String(text) => MapKey::Text(text.clone()),
            Value::Bytes(bytes) => MapKey::Bytes(bytes.clone()),
            Value::Duration(duration) => MapKey::Duration(*duration),
            Value::Timestamp(time) => MapKey::Timestamp(*time),
            Value::Type(name) => MapKey::Type(name),
            Value::Raw(Json::Null) => MapKey::Null,
            Value::Raw(Json::Bool(flag)) => MapKey::Bool(*flag),
            Value::Raw(Json::Number(number)) => {
                number.as_i64().map(MapKey::Int).or(number.as_f64().map(MapKey::from_double))?
            }
            Value::Raw(Json::String(text)) => MapKey::Text(StringValue::Borrowed(text)),
            _ => return None,
        })
    }

    fn from_double(number: f64) -> Self {
        // Adding zero normalizes -0.0 to 0.0.
        MapKey::Double((number + 0.0).to_bits())
    }

    pub fn to_value(&self) -> Value<'v> {
        match self.clone() {
            MapKey::Null => Value::Null,
            MapKey::Bool(flag) => Value::Bool(flag),
            MapKey::Int(number) => Value::Int(number),
            MapKey::Uint(number) => Value::Uint(number),
            MapKey::Double(bits) => Value::Double(f64::from_bits(bits)),
            MapKey::Text(text) => Value::String(text),
            MapKey::Bytes(bytes) => Value::Bytes(bytes),
            MapKey::Duration(duration) => Value::Duration(duration),
            MapKey::Timestamp(time) => Value::Timestamp(time),
            MapKey::Type(name) => Value::Type(name),
        }
    }

    /// Returns the value of a numeric key, if it is an integer.
    pub fn to_integer(&self) -> Option<i128> {
        match *self {
            MapKey::Int(number) => Some(number.into()),
            MapKey::Uint(number) => Some(number.into()),
            MapKey::Double(bits) => Some(f64::from_bits(bits))
                .filter(|number| number.fract() == 0.0)
                .map(|number| number as i128),
            _ => None,
        }
    }
}
