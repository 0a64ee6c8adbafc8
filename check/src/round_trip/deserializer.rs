//! Classifies a deserialization error without parsing its message.
//!
//! `serde_json::Error` reduces every error to text, so this module deserializes the value again
//! with an error type that records which constructor of [`de::Error`] was called.

use serde::de::value::{
    BorrowedStrDeserializer, MapAccessDeserializer, MapDeserializer, SeqDeserializer,
};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;
use serde_json::Value;
use std::fmt::{self, Debug, Display, Formatter};

/// Whether `T` fails to deserialize from `value` because a struct lacks a field or a list has too
/// few items.
pub(super) fn is_incomplete<T: DeserializeOwned>(value: &Value) -> bool {
    matches!(T::deserialize(ValueDeserializer(value)), Err(ErrorKind::Incomplete))
}

#[derive(Debug)]
enum ErrorKind {
    Incomplete,
    Other,
}

impl Display for ErrorKind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Debug::fmt(self, f)
    }
}

impl std::error::Error for ErrorKind {}

impl de::Error for ErrorKind {
    fn custom<T: Display>(_: T) -> Self {
        ErrorKind::Other
    }

    fn missing_field(_: &'static str) -> Self {
        ErrorKind::Incomplete
    }

    fn invalid_length(_: usize, _: &dyn de::Expected) -> Self {
        ErrorKind::Incomplete
    }
}

struct ValueDeserializer<'de>(&'de Value);

fn create_map_access<'de>(
    entries: &'de serde_json::Map<String, Value>,
) -> impl de::MapAccess<'de, Error = ErrorKind> {
    MapDeserializer::new(
        entries.iter().map(|(key, value)| (KeyDeserializer(key), ValueDeserializer(value))),
    )
}

impl<'de> Deserializer<'de> for ValueDeserializer<'de> {
    type Error = ErrorKind;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ErrorKind> {
        match self.0 {
            Value::Array(items) => {
                let mut access = SeqDeserializer::new(items.iter().map(ValueDeserializer));
                let value = visitor.visit_seq(&mut access)?;
                access.end().map(|()| value).or(Err(ErrorKind::Other))
            }
            Value::Object(entries) => visitor.visit_map(create_map_access(entries)),
            Value::String(text) => visitor.visit_borrowed_str(text),
            scalar => scalar.deserialize_any(visitor).or(Err(ErrorKind::Other)),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ErrorKind> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, ErrorKind> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, ErrorKind> {
        match self.0 {
            Value::String(name) => visitor.visit_enum(BorrowedStrDeserializer::new(name)),
            Value::Object(entries) if entries.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(create_map_access(entries)))
            }
            _ => Err(ErrorKind::Other),
        }
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

/// Deserializes a map key. Like serde_json, it parses the key if a number or a boolean is expected.
struct KeyDeserializer<'de>(&'de str);

macro_rules! deserialize_parsed_key {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ErrorKind> {
            let parsed = self.0.parse::<Value>();
            parsed.and_then(|value| value.$method(visitor)).or(Err(ErrorKind::Other))
        }
    )*};
}

impl<'de> Deserializer<'de> for KeyDeserializer<'de> {
    type Error = ErrorKind;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ErrorKind> {
        visitor.visit_borrowed_str(self.0)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ErrorKind> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, ErrorKind> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, ErrorKind> {
        visitor.visit_enum(BorrowedStrDeserializer::new(self.0))
    }

    deserialize_parsed_key! {
        deserialize_bool deserialize_f32 deserialize_f64
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }

    forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct
        identifier ignored_any
    }
}

impl<'de> IntoDeserializer<'de, ErrorKind> for ValueDeserializer<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> IntoDeserializer<'de, ErrorKind> for KeyDeserializer<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

#[cfg(test)]
mod tests {
    use super::is_incomplete;
    use serde::Deserialize;
    use serde_json::json;
    use std::collections::BTreeMap;

    #[derive(Deserialize)]
    #[expect(dead_code, reason = "the test only deserializes it")]
    enum Endpoint {
        Local,
        Remote { port: u8, range: Option<[u8; 2]> },
    }

    #[test]
    fn is_incomplete_detects_only_missing_fields_and_short_lists() {
        for (endpoint, expected) in [
            (json!({"Remote": {}}), true),
            (json!({"Remote": {"port": 1, "range": [1]}}), true),
            (json!({"Remote": {"port": 1, "range": [1, 2, 3]}}), false),
            (json!({"Remote": {"port": 256}}), false),
            (json!({"Remote": {"port": 1, "range": null}}), false),
            (json!("Unknown"), false),
        ] {
            let endpoints = json!({"1": "Local", "2": endpoint});
            assert_eq!(is_incomplete::<BTreeMap<u8, Endpoint>>(&endpoints), expected, "{endpoint}");
        }
    }
}
