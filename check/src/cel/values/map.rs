//! CEL maps and objects. At run time, an object is a map whose keys are its escaped field names.

use super::compare::equals_raw_json;
use super::meter::{CostMeter, WORK_PER_VISIT};
use super::{MapKey, RuntimeError, StringValue, Value, create_error, replace_error};
use crate::cel::language::schema::{CelSchema, escape_field_name};
use crate::release::Feature;
use serde_json::Value as Json;
use std::collections::BTreeMap;
use std::rc::Rc;
use structural_schema_types::cel::unescape_field_name;

#[derive(Clone)]
pub(crate) enum MapValue<'v> {
    /// An object or a map from the validated object.
    Json(&'v serde_json::Map<String, Json>, CelSchema<'v>),
    /// A map that the rule constructed.
    Constructed(Rc<BTreeMap<MapKey<'v>, Value<'v>>>),
}

impl<'v> MapValue<'v> {
    /// Returns the number of entries, including null fields and fields without a schema.
    pub fn len(&self) -> usize {
        match self {
            MapValue::Json(fields, _) => fields.len(),
            MapValue::Constructed(entries) => entries.len(),
        }
    }

    /// Returns the value for `key`, which may be a [`Value::Error`]. A field that is null or has no
    /// schema is absent.
    pub fn get_value(
        &self,
        key: &Value<'v>,
        meter: &CostMeter,
    ) -> Result<Option<Value<'v>>, RuntimeError> {
        let (fields, cel_schema) = match self {
            MapValue::Json(fields, cel_schema) => (*fields, *cel_schema),
            MapValue::Constructed(entries) => return Ok(find_entry(entries, key).cloned()),
        };
        let key = key.as_str().ok_or_else(|| create_error("the keys of this map are strings"))?;
        let entry = match cel_schema.schema.values() {
            Some(values) => fields
                .get(key)
                .map(|json| Value::from_json(json, CelSchema::new(values, false), meter.features)),
            None if key.contains('_') && key.contains("__") => unescape_field_name(key)
                .and_then(|name| get_field(fields, cel_schema, &name, meter)),
            None => get_field(fields, cel_schema, key, meter),
        };
        // Base64 is decoded on each access.
        meter
            .add_work(if let Some(Value::Bytes(bytes)) = &entry { bytes.len() as u64 } else { 0 })
            .map(|()| entry)
    }

    /// Returns the keys in sorted order. The server's order is random, but tests need deterministic
    /// results.
    pub fn collect_keys(&self, meter: &CostMeter) -> Result<Vec<Value<'v>>, RuntimeError> {
        meter.add_work(WORK_PER_VISIT * self.len() as u64)?;
        let (fields, cel_schema) = match self {
            MapValue::Json(fields, cel_schema) => (*fields, *cel_schema),
            MapValue::Constructed(entries) => {
                return Ok(entries.keys().map(MapKey::to_value).collect());
            }
        };
        let escape_key = |name: &'v String| match cel_schema
            .is_object()
            .then(|| escape_field_name(name))
            .flatten()
        {
            Some(escaped) if escaped != *name => StringValue::Shared(escaped.into()),
            _ => StringValue::Borrowed(name),
        };
        let mut keys: Vec<_> =
            fields.keys().filter(|name| has_schema(cel_schema, name)).map(escape_key).collect();
        keys.sort();
        Ok(keys.into_iter().map(Value::String).collect())
    }

    /// Returns the entries, sorted by key.
    pub fn collect_entries(
        &self,
        meter: &CostMeter,
    ) -> Result<Vec<(Value<'v>, Value<'v>)>, RuntimeError> {
        let entry =
            |key| self.get_value(&key, meter).map(|value| (key, value.unwrap_or(Value::Null)));
        self.collect_keys(meter)?.into_iter().map(entry).collect()
    }

    /// Whether `other` is a map of the same size with an equal value for each key of `self`. Keys
    /// that only `other` has are not compared.
    pub(super) fn equals(
        &self,
        other: &Value<'v>,
        meter: &CostMeter,
    ) -> Result<bool, RuntimeError> {
        match (self, other) {
            (_, Value::Map(other)) if self.len() != other.len() => Ok(false),
            (MapValue::Json(fields, cel_schema), Value::Map(other)) => {
                for (name, field) in *fields {
                    meter.add_work(WORK_PER_VISIT)?;
                    if !self.is_field_equal(name, field, *cel_schema, other, meter)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            (MapValue::Constructed(entries), Value::Map(other)) => {
                for (key, left) in entries.iter() {
                    meter.add_work(WORK_PER_VISIT)?;
                    let entry = other.get_value(&key.to_value(), meter);
                    if !replace_error(
                        entry.and_then(|right| {
                            right.map_or(Ok(false), |right| left.equals(&right, meter))
                        }),
                        true,
                    )? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            (MapValue::Json(..), _) => Err(Value::Map(self.clone()).create_comparison_error(other)),
            (MapValue::Constructed(_), _) => Ok(false),
        }
    }

    fn is_field_equal(
        &self,
        name: &'v str,
        field: &Json,
        cel_schema: CelSchema<'v>,
        other: &Self,
        meter: &CostMeter,
    ) -> Result<bool, RuntimeError> {
        if !has_schema(cel_schema, name) {
            let MapValue::Json(other_fields, _) = other else {
                return Err(create_error("`==` cannot compare a field that has no schema"));
            };
            // The server skips a field without a schema if `other` lacks it.
            return other_fields
                .get(name)
                .map_or(Ok(true), |other| equals_raw_json(field, other, meter));
        }
        let key = Value::String(StringValue::Borrowed(name));
        match (self.get_value(&key, meter)?, other.get_value(&key, meter)?) {
            (Some(left), Some(other)) => left.equals_as_member(&other, meter),
            (None, None) => Ok(meter.features.has_feature(Feature::NullFieldEquality)),
            _ => Ok(false),
        }
    }
}

fn has_schema(cel_schema: CelSchema, name: &str) -> bool {
    cel_schema.schema.values().is_some() || cel_schema.get_property(name).is_some()
}

fn get_field<'v>(
    fields: &'v serde_json::Map<String, Json>,
    cel_schema: CelSchema<'v>,
    name: &str,
    meter: &CostMeter,
) -> Option<Value<'v>> {
    Some(Value::from_json(
        fields.get(name).filter(|field| !field.is_null())?,
        cel_schema.get_property(name)?,
        meter.features,
    ))
}

/// Looks up `key` in `entries`. A numeric `key` also matches the `int` or `uint` key with the same
/// value.
fn find_entry<'m, 'v>(
    entries: &'m BTreeMap<MapKey<'v>, Value<'v>>,
    key: &Value<'v>,
) -> Option<&'m Value<'v>> {
    let key = MapKey::new(key)?;
    entries.get(&key).or_else(|| {
        let number = key.to_integer()?;
        let signed = number.try_into().ok().and_then(|number| entries.get(&MapKey::Int(number)));
        signed.or_else(|| entries.get(&MapKey::Uint(number.try_into().ok()?)))
    })
}
