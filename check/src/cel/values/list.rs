//! CEL lists, for which `==` and `+` follow the `x-kubernetes-list-type` of the left operand.

use super::meter::{CostMeter, WORK_PER_NEW_ITEM, WORK_PER_VISIT};
use super::{MapKey, MapValue, RuntimeError, Value, create_error, replace_error};
use crate::cel::language::schema::{CelSchema, escape_field_name};
use crate::cel::language::types::CelKind;
use crate::release::{Feature, FeatureSet};
use serde_json::Value as Json;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use structural_schema_types::ListType;

#[derive(Clone)]
pub(crate) enum ListValue<'v> {
    /// A list from the validated object.
    Json(&'v [Json], CelSchema<'v>),
    /// A list that the rule constructed.
    Constructed(Rc<Vec<Value<'v>>>),
    /// The result of `+` on a list from the object, which retains that list's schema.
    Concatenated(Rc<ConcatenatedList<'v>>),
}

pub(crate) struct ConcatenatedList<'v> {
    items: Vec<Value<'v>>,
    schema: CelSchema<'v>,
    /// Before 1.37, the server appends the converted items of the right list to the raw items of
    /// the left, and converts each again on access. That fails for a date, a duration, bytes, and a
    /// constructed list or map.
    is_raw: bool,
}

impl<'v> FromIterator<Value<'v>> for Value<'v> {
    fn from_iter<I: IntoIterator<Item = Value<'v>>>(items: I) -> Self {
        Value::List(ListValue::Constructed(Rc::new(items.into_iter().collect())))
    }
}

impl<'v> ListValue<'v> {
    pub fn len(&self) -> usize {
        match self {
            ListValue::Json(items, _) => items.len(),
            ListValue::Constructed(items) => items.len(),
            ListValue::Concatenated(concatenated) => concatenated.items.len(),
        }
    }

    /// Returns the schema, if the list comes from the object.
    pub fn get_schema(&self) -> Option<CelSchema<'v>> {
        match self {
            ListValue::Json(_, cel_schema) => Some(*cel_schema),
            ListValue::Constructed(_) => None,
            ListValue::Concatenated(concatenated) => Some(concatenated.schema),
        }
    }

    /// Returns the item at `index`, which must be in bounds. It may be a [`Value::Error`].
    pub fn get_item(&self, index: usize, meter: &CostMeter) -> Result<Value<'v>, RuntimeError> {
        let item = match self {
            ListValue::Json(items, cel_schema) => Value::from_json(
                &items[index],
                cel_schema.get_element().unwrap_or(*cel_schema),
                meter.features,
            ),
            ListValue::Concatenated(concatenated) if concatenated.is_raw => reconvert_item(
                &concatenated.items[index],
                concatenated.schema.get_element().unwrap_or(concatenated.schema),
                meter.features,
            ),
            ListValue::Concatenated(concatenated) => concatenated.items[index].clone(),
            ListValue::Constructed(items) => items[index].clone(),
        };
        meter.add_work(WORK_PER_VISIT + item.get_byte_length().unwrap_or(0) / 8).map(|()| item)
    }

    pub fn collect_items(&self, meter: &CostMeter) -> Result<Vec<Value<'v>>, RuntimeError> {
        (0..self.len()).map(|index| self.get_item(index, meter)).collect()
    }

    /// Returns the items for lookups and concatenation: raw JSON values if `are_raw`, and otherwise
    /// converted to their CEL types.
    fn collect_stored_items(
        &self,
        are_raw: bool,
        meter: &CostMeter,
    ) -> Result<Vec<Value<'v>>, RuntimeError> {
        meter.add_work(WORK_PER_VISIT * self.len() as u64)?;
        match self {
            ListValue::Json(items, _) if are_raw => Ok(items.iter().map(Value::Raw).collect()),
            ListValue::Concatenated(concatenated) => Ok(concatenated.items.clone()),
            _ => self.collect_items(meter),
        }
    }

    fn get_list_type(&self) -> ListType {
        self.get_schema()
            .and_then(|cel_schema| cel_schema.schema.list_type)
            .unwrap_or(ListType::Atomic)
    }

    /// Whether the server operates on this list's unconverted items, if that can affect the result.
    fn uses_raw_items(&self, meter: &CostMeter) -> bool {
        let kind = self.get_schema().and_then(CelSchema::get_element).and_then(CelSchema::to_kind);
        matches!(kind, Some(CelKind::String | CelKind::Int | CelKind::Bool))
            || !meter.features.has_feature(Feature::ConvertedListItems)
    }

    pub fn contains(&self, target: &Value<'v>, meter: &CostMeter) -> Result<bool, RuntimeError> {
        let mut first_error = None;
        for index in 0..self.len() {
            let item = self.get_item(index, meter)?;
            let is_equal = match self {
                ListValue::Constructed(_) => {
                    replace_error(target.equals_as_member(&item, meter), false)
                }
                _ => item.equals_as_member(target, meter),
            };
            match is_equal {
                Err(RuntimeError::Cel(message)) => first_error = first_error.or(Some(message)),
                Ok(false) => {}
                result => return result,
            }
        }
        first_error.map_or(Ok(false), |message| Err(RuntimeError::Cel(message)))
    }

    pub(super) fn equals(
        &self,
        other: &Value<'v>,
        meter: &CostMeter,
    ) -> Result<bool, RuntimeError> {
        let Value::List(other) = other else {
            return self.get_schema().map_or(Ok(false), |_| {
                Err(Value::List(self.clone()).create_comparison_error(other))
            });
        };
        if self.len() != other.len() {
            return Ok(false);
        }
        match self.get_list_type() {
            ListType::Atomic => self.equals_in_order(other, meter),
            ListType::Set => self.equals_as_set(other, meter),
            ListType::Map => self.equals_by_key(other, meter),
        }
    }

    fn equals_in_order(&self, other: &Self, meter: &CostMeter) -> Result<bool, RuntimeError> {
        for index in 0..self.len() {
            let (item, other) = (self.get_item(index, meter)?, other.get_item(index, meter)?);
            let is_equal = match self {
                ListValue::Constructed(_) => replace_error(item.equals(&other, meter), true)?,
                _ => item.equals_as_member(&other, meter)?,
            };
            if !is_equal {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn equals_as_set(&self, other: &Self, meter: &CostMeter) -> Result<bool, RuntimeError> {
        let are_raw = self.uses_raw_items(meter);
        let members = build_key_set(&self.collect_stored_items(are_raw, meter)?, are_raw)?;
        let mut seen = BTreeSet::new();
        for index in 0..other.len() {
            match to_set_key(&other.get_item(index, meter)?, are_raw)? {
                key if members.contains(&key) => seen.insert(key),
                _ => return Ok(false),
            };
        }
        Ok(seen.len() == members.len() || !meter.features.has_feature(Feature::ConvertedListItems))
    }

    fn equals_by_key(&self, other: &Self, meter: &CostMeter) -> Result<bool, RuntimeError> {
        let indices = self.index_by_key(&self.collect_stored_items(true, meter)?);
        let mut seen = BTreeSet::new();
        for index in 0..other.len() {
            let item = other.get_item(index, meter)?;
            let Some(&item_index) = self.get_item_key(&item).and_then(|key| indices.get(&key))
            else {
                return Ok(false);
            };
            if !self.get_item(item_index, meter)?.equals_as_member(&item, meter)? {
                return Ok(false);
            }
            seen.insert(item_index);
        }
        Ok(seen.len() == indices.len() || !meter.features.has_feature(Feature::ConvertedListItems))
    }

    /// Returns the key of `item` in this map list. Only an item from the object has one.
    fn get_item_key(&self, item: &Value<'v>) -> Option<Vec<Option<MapKey<'v>>>> {
        let fields = match item {
            Value::Map(MapValue::Json(fields, _)) => *fields,
            Value::Raw(json) => json.as_object()?,
            _ => return None,
        };
        // The server looks up a key in the JSON by its escaped name, so it never finds a key such
        // as `namespace`.
        let part = |name: &String| {
            MapKey::new(&Value::Raw(
                fields.get(escape_field_name(name).as_deref().unwrap_or(name))?,
            ))
        };
        Some(self.get_schema()?.schema.list_map_keys.iter().map(part).collect())
    }

    fn index_by_key(&self, items: &[Value<'v>]) -> BTreeMap<Vec<Option<MapKey<'v>>>, usize> {
        items
            .iter()
            .enumerate()
            .filter_map(|(item_index, item)| Some((self.get_item_key(item)?, item_index)))
            .collect()
    }

    /// Implements `+`: concatenation for atomic lists, union for sets, and merging by key for map
    /// lists.
    pub fn concatenate_list(&self, other: &Self, meter: &CostMeter) -> Result<Self, RuntimeError> {
        meter.add_work(WORK_PER_NEW_ITEM * (self.len() + other.len()) as u64)?;
        let is_raw = self.get_schema().is_some() && self.uses_raw_items(meter);
        let (mut items, added) =
            (self.collect_stored_items(is_raw, meter)?, other.collect_items(meter)?);
        match self.get_list_type() {
            ListType::Atomic => items.extend(added),
            ListType::Set => {
                let mut members = build_key_set(&items, is_raw)?;
                for item in added {
                    if members.insert(to_set_key(&item, is_raw)?) {
                        items.push(item);
                    }
                }
            }
            ListType::Map => {
                let indices = self.index_by_key(&items);
                for item in added {
                    match self.get_item_key(&item).and_then(|key| indices.get(&key)) {
                        Some(&item_index) => items[item_index] = item,
                        None => items.push(item),
                    }
                }
            }
        }
        Ok(match self.get_schema().filter(|_| is_raw || self.get_list_type() != ListType::Atomic) {
            Some(cel_schema) => ListValue::Concatenated(Rc::new(ConcatenatedList {
                items,
                schema: cel_schema,
                is_raw,
            })),
            None => ListValue::Constructed(Rc::new(items)),
        })
    }
}

fn build_key_set<'v>(
    items: &[Value<'v>],
    are_raw: bool,
) -> Result<BTreeSet<MapKey<'v>>, RuntimeError> {
    items.iter().map(|item| to_set_key(item, are_raw)).collect()
}

fn to_set_key<'v>(item: &Value<'v>, are_raw: bool) -> Result<MapKey<'v>, RuntimeError> {
    const NON_SCALAR_MESSAGE: &str =
        "the server cannot compare or concatenate sets whose items are objects or lists";
    match MapKey::new(item) {
        Some(MapKey::Bytes(_)) if are_raw => {
            Err(RuntimeError::Panic("the server cannot compare or concatenate sets of bytes"))
        }
        Some(key) => Ok(key),
        // An item that fails to convert equals no valid item.
        None if are_raw && matches!(item, Value::Error(_)) => Ok(MapKey::Type("error")),
        None if are_raw => Err(RuntimeError::Panic(NON_SCALAR_MESSAGE)),
        None => Err(create_error(NON_SCALAR_MESSAGE)),
    }
}

/// Converts `item` of a raw concatenation with `cel_schema`, the item schema of the left list.
fn reconvert_item<'v>(
    item: &Value<'v>,
    cel_schema: CelSchema<'v>,
    features: FeatureSet,
) -> Value<'v> {
    let converted = match (item, cel_schema.to_kind()) {
        (Value::Raw(json), _) => return Value::from_json(json, cel_schema, features),
        (Value::String(_) | Value::Int(_), _) if cel_schema.schema.int_or_string => {
            Some(item.clone())
        }
        (Value::String(text), _) => Value::convert_string(text.clone(), cel_schema, features),
        (Value::Int(number), Some(CelKind::Double)) => Some(Value::Double(*number as f64)),
        (Value::Int(_), Some(CelKind::Int)) | (Value::Double(_), Some(CelKind::Double)) => {
            Some(item.clone())
        }
        (Value::Bool(_), Some(CelKind::Bool))
        | (Value::List(ListValue::Concatenated(_)), Some(CelKind::List)) => Some(item.clone()),
        (Value::List(ListValue::Json(items, _)), Some(CelKind::List)) => {
            Some(Value::List(ListValue::Json(items, cel_schema)))
        }
        (Value::Map(MapValue::Json(fields, _)), kind)
            if kind == Some(CelKind::Map) || cel_schema.is_object() =>
        {
            Some(Value::Map(MapValue::Json(fields, cel_schema)))
        }
        _ => None,
    };
    converted.unwrap_or_else(|| {
        Value::from_conversion_error(
            "an item that `+` appended to a list from the object",
            cel_schema,
        )
    })
}
