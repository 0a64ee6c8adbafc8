//! Equality and ordering of values. Equality is not symmetric, and can fail.

use super::meter::{CostMeter, WORK_PER_VISIT};
use super::{RuntimeError, Value, create_error};
use crate::input::measure_json_size;
use std::cmp::Ordering;

impl<'v> Value<'v> {
    /// Implements `==`, which can compare any value with null.
    pub fn equals(&self, other: &Self, meter: &CostMeter) -> Result<bool, RuntimeError> {
        match (self, other) {
            (Value::Null, _) | (_, Value::Null) => {
                Ok(matches!((self, other), (Value::Null, Value::Null)))
            }
            _ => self.equals_as_member(other, meter),
        }
    }

    /// Compares list items and object fields as the server does, where comparing a list or map with
    /// null is an error.
    pub fn equals_as_member(&self, other: &Self, meter: &CostMeter) -> Result<bool, RuntimeError> {
        meter.add_work(WORK_PER_VISIT / 8 + self.get_byte_length().unwrap_or(0) / 8)?;
        Ok(match (self, other) {
            (Value::String(left), Value::String(other)) => left == other,
            (Value::Null, Value::Null) | (Value::Optional(None), Value::Optional(None)) => true,
            (Value::Type(left), Value::Type(other)) => left == other,
            (Value::Optional(Some(left)), Value::Optional(Some(other))) => {
                left.equals_as_member(other, meter)?
            }
            (Value::List(left), _) => left.equals(other, meter)?,
            (Value::Map(left), _) => left.equals(other, meter)?,
            (Value::Opaque(left), _) => {
                left.equals(other).ok_or_else(|| self.create_comparison_error(other))?
            }
            (Value::Raw(left), Value::Raw(other)) => equals_raw_json(left, other, meter)?,
            (Value::Error(message), _) => return Err(RuntimeError::Cel(message.clone())),
            _ => self.compare_order(other) == Some(Ordering::Equal),
        })
    }

    pub(super) fn create_comparison_error(&self, other: &Self) -> RuntimeError {
        create_error(format_args!(
            "`==` cannot compare this `{}` with a `{}`",
            self.get_type_name(),
            other.get_type_name()
        ))
    }

    /// Returns the ordering of `self` relative to `other`, or `None` if their types have no common
    /// ordering or one is NaN.
    pub fn compare_order(&self, other: &Self) -> Option<Ordering> {
        use Value::*;
        match (self, other) {
            (Int(left), Int(other)) => Some(left.cmp(other)),
            (Uint(left), Uint(other)) => Some(left.cmp(other)),
            (Double(left), Double(other)) => left.partial_cmp(other),
            (Int(left), Uint(other)) => Some(i128::from(*left).cmp(&i128::from(*other))),
            // Go rounds the integer to a double.
            (Int(left), Double(other)) => (*left as f64).partial_cmp(other),
            (Uint(left), Double(other)) => (*left as f64).partial_cmp(other),
            (Uint(_) | Double(_), Int(_)) | (Double(_), Uint(_)) => {
                other.compare_order(self).map(Ordering::reverse)
            }
            (Bool(left), Bool(other)) => Some(left.cmp(other)),
            (String(left), String(other)) => Some(left.cmp(other)),
            (Bytes(left), Bytes(other)) => Some(left.cmp(other)),
            (Duration(left), Duration(other)) => Some(left.cmp(other)),
            (Timestamp(left), Timestamp(other)) => Some(left.cmp(other)),
            _ => None,
        }
    }

    /// Whether this value's type has an ordering.
    pub fn is_ordered(&self) -> bool {
        matches!(self, Value::Double(_)) || self.compare_order(self).is_some()
    }
}

/// Compares untyped JSON, in which `1` differs from `1.0`.
pub(super) fn equals_raw_json(
    left: &serde_json::Value,
    other: &serde_json::Value,
    meter: &CostMeter,
) -> Result<bool, RuntimeError> {
    meter.add_work(measure_json_size(left) as u64).map(|()| left == other)
}

/// Replaces a CEL error in `comparison` with `fallback`, as several of the server's functions do.
pub(crate) fn replace_error(
    comparison: Result<bool, RuntimeError>,
    fallback: bool,
) -> Result<bool, RuntimeError> {
    if let Err(RuntimeError::Cel(_)) = comparison { Ok(fallback) } else { comparison }
}
