//! The runtime values of CEL. The object's JSON is borrowed, and converted only when a rule
//! accesses it.

mod compare;
mod key;
mod list;
mod map;
pub(crate) mod meter;

pub(super) use compare::replace_error;
pub(super) use key::MapKey;
pub(super) use list::ListValue;
pub(super) use map::MapValue;

use super::language::schema::CelSchema;
use super::language::types::CelKind;
use crate::diagnostics::violation::ValueSummary;
use crate::go::format::{decode_base64, time};
use crate::release::{Feature, FeatureSet};
use base64::alphabet::{STANDARD, URL_SAFE};
use chrono::{DateTime, FixedOffset, NaiveTime, TimeDelta};
use meter::LimitError;
use serde_json::Value as Json;
use std::any::Any;
use std::cmp::Ordering;
use std::fmt::Display;
use std::ops::Deref;
use std::rc::Rc;

#[derive(Clone)]
pub(crate) enum Value<'v> {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    String(StringValue<'v>),
    Bytes(Rc<[u8]>),
    Duration(TimeDelta),
    Timestamp(DateTime<FixedOffset>),
    /// A type, by its name.
    Type(&'v str),
    List(ListValue<'v>),
    Map(MapValue<'v>),
    Optional(Option<Rc<Value<'v>>>),
    Opaque(Rc<dyn OpaqueValue>),
    /// JSON that has no type in the schema. It supports only equality.
    Raw(&'v Json),
    /// A deferred error, which propagates only if the value is used.
    Error(CelError),
}

/// An error value of CEL.
#[derive(Clone)]
pub(crate) struct CelError {
    pub message: Rc<str>,
    /// Whether the only cause is a string or bytes value that could not be parsed.
    pub is_parse_failure: bool,
}

impl CelError {
    pub fn new(message: impl Display) -> Self {
        CelError { message: message.to_string().into(), is_parse_failure: false }
    }

    /// Returns the error of an expression in which `other` occurred after this one. A parse failure
    /// does not hide another kind of error.
    pub fn merge_error(self, other: &CelError) -> Self {
        if self.is_parse_failure && !other.is_parse_failure { other.clone() } else { self }
    }
}

/// The reason that an expression has no value.
pub(crate) enum RuntimeError {
    /// A CEL error, which `&&` and `||` suppress if their other operand determines the result.
    Cel(CelError),
    /// The server's evaluator panics in this case, which fails the whole rule.
    Panic(&'static str),
    Limit(LimitError),
}

pub(super) type EvaluationResult<'v> = Result<Value<'v>, RuntimeError>;

pub(super) fn create_error(message: impl Display) -> RuntimeError {
    RuntimeError::Cel(CelError::new(message))
}

/// Converts a CEL error in `result` to a [`Value::Error`].
pub(super) fn defer_error(result: EvaluationResult) -> EvaluationResult {
    match result {
        Err(RuntimeError::Cel(message)) => Ok(Value::Error(message)),
        other => other,
    }
}

/// A value of a Kubernetes extension type, such as a quantity, which only functions can inspect.
pub(crate) trait OpaqueValue: Any {
    fn get_type_name(&self) -> &'static str;

    /// Returns whether `self` equals `other`, or `None` if the server cannot compare them, as when
    /// `other` has a different type.
    fn equals(&self, other: &Value) -> Option<bool>;

    /// Returns the size that the server uses in cost formulas.
    fn get_cost_size(&self) -> u64 {
        1
    }
}

/// A string that is cheap to clone.
#[derive(Clone)]
pub(crate) enum StringValue<'v> {
    Borrowed(&'v str),
    Shared(Rc<str>),
}

impl Deref for StringValue<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            StringValue::Borrowed(text) => text,
            StringValue::Shared(text) => text,
        }
    }
}

impl PartialEq for StringValue<'_> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for StringValue<'_> {}

impl PartialOrd for StringValue<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for StringValue<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        (**self).cmp(other)
    }
}

impl<'v> Value<'v> {
    pub fn from_string(text: impl Into<Rc<str>>) -> Self {
        Value::String(StringValue::Shared(text.into()))
    }

    pub fn from_option(value: Option<Self>) -> Self {
        Value::Optional(value.map(Rc::new))
    }

    pub fn from_opaque(value: impl OpaqueValue) -> Self {
        Value::Opaque(Rc::new(value))
    }

    /// Converts `json` according to `cel_schema`. A valid value without a CEL form, such as `1.0`
    /// for an integer, becomes a [`Value::Error`].
    pub fn from_json(json: &'v Json, cel_schema: CelSchema<'v>, features: FeatureSet) -> Self {
        Self::convert_json(json, cel_schema, features)
            .unwrap_or_else(|| Self::from_conversion_error(ValueSummary(json), cel_schema))
    }

    fn from_conversion_error(description: impl Display, cel_schema: CelSchema) -> Self {
        let expected = if cel_schema.schema.int_or_string {
            "int or string".into()
        } else {
            cel_schema.to_cel_type().to_string()
        };
        let error = CelError::new(format_args!("CEL cannot convert {description} to `{expected}`"));
        Value::Error(CelError {
            is_parse_failure: cel_schema.to_kind() == Some(CelKind::Bytes),
            ..error
        })
    }

    fn convert_json(
        json: &'v Json,
        cel_schema: CelSchema<'v>,
        features: FeatureSet,
    ) -> Option<Self> {
        let schema = cel_schema.schema;
        Some(match (json, cel_schema.to_kind()) {
            (Json::Null, _) => schema.nullable.then_some(Value::Null)?,
            (Json::String(text), _) if schema.int_or_string => {
                Value::String(StringValue::Borrowed(text))
            }
            _ if schema.int_or_string => Value::Int(json.as_i64()?),
            _ if schema.type_.is_none() => Value::Raw(json),
            (Json::String(text), _) => {
                Self::convert_string(StringValue::Borrowed(text), cel_schema, features)?
            }
            (Json::Array(items), Some(CelKind::List)) => {
                Value::List(ListValue::Json(items, cel_schema))
            }
            (Json::Object(fields), Some(CelKind::Map) | None) => {
                Value::Map(MapValue::Json(fields, cel_schema))
            }
            (Json::Bool(flag), Some(CelKind::Bool)) => Value::Bool(*flag),
            (_, Some(CelKind::Int)) => Value::Int(json.as_i64()?),
            (_, Some(CelKind::Double)) => Value::Double(json.as_f64()?),
            _ => return None,
        })
    }

    fn convert_string(
        text: StringValue<'v>,
        cel_schema: CelSchema,
        features: FeatureSet,
    ) -> Option<Self> {
        Some(match cel_schema.to_kind()? {
            CelKind::String => Value::String(text),
            // Before 1.38, the server decodes with the URL-safe alphabet here, but validates the
            // format with the standard one.
            CelKind::Bytes => {
                let is_standard = text.contains(['+', '/', '-', '_'])
                    && features.has_feature(Feature::StandardBase64);
                let alphabet = if is_standard { &STANDARD } else { &URL_SAFE };
                Value::Bytes(decode_base64(&text, alphabet)?.into())
            }
            CelKind::Duration => {
                Value::Duration(TimeDelta::nanoseconds(time::parse_duration(&text)?))
            }
            CelKind::Timestamp if cel_schema.is_date() => Value::Timestamp(
                time::parse_date(&text)?.and_time(NaiveTime::MIN).and_utc().fixed_offset(),
            ),
            CelKind::Timestamp => Value::Timestamp(time::parse_timestamp(&text)?),
            _ => return None,
        })
    }

    /// Returns `Err` if this is a [`Value::Error`], and otherwise the value.
    pub fn into_result(self) -> EvaluationResult<'v> {
        if let Value::Error(message) = self { Err(RuntimeError::Cel(message)) } else { Ok(self) }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = self { Some(text) } else { None }
    }

    pub fn downcast<T: OpaqueValue>(&self) -> Option<&T> {
        if let Value::Opaque(opaque) = self { (&**opaque as &dyn Any).downcast_ref() } else { None }
    }

    /// Returns the result of CEL's `type()`.
    pub fn get_type_name(&self) -> &'static str {
        match self {
            Value::Null => "null_type",
            Value::Bool(_) => "bool",
            Value::Int(_) => "int",
            Value::Uint(_) => "uint",
            Value::Double(_) => "double",
            Value::String(_) => "string",
            Value::Bytes(_) => "bytes",
            Value::Duration(_) => "google.protobuf.Duration",
            Value::Timestamp(_) => "google.protobuf.Timestamp",
            Value::Type(_) => "type",
            Value::List(_) => "list",
            Value::Map(_) => "map",
            Value::Optional(_) => "optional_type",
            Value::Opaque(opaque) => opaque.get_type_name(),
            Value::Raw(_) => "unknown",
            Value::Error(_) => "error",
        }
    }

    /// Returns the result of CEL's `size()`: the number of code points, bytes, items or entries.
    pub fn get_length(&self) -> Option<usize> {
        Some(match self {
            Value::String(text) => text.chars().count(),
            Value::Bytes(bytes) => bytes.len(),
            Value::List(list) => list.len(),
            Value::Map(map) => map.len(),
            _ => return None,
        })
    }

    /// Returns the size that the server uses in cost formulas.
    pub fn get_cost_size(&self) -> u64 {
        match self {
            Value::Opaque(opaque) => opaque.get_cost_size(),
            Value::Optional(Some(value)) => value.get_cost_size(),
            _ => self.get_length().unwrap_or(1) as u64,
        }
    }

    /// Returns the length in bytes of a `string` or `bytes` value.
    pub fn get_byte_length(&self) -> Option<u64> {
        match self {
            Value::String(text) => Some(text.len() as u64),
            Value::Bytes(bytes) => Some(bytes.len() as u64),
            _ => None,
        }
    }
}
