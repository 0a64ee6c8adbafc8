//! Selects the serde defaults that go into the schema: those that the API server can store and that
//! deserialize to the same value.

use super::secrets::SecretDetector;
use crate::lower::model::constraint::Constraint;
use crate::lower::model::json_shape::{Choice, JsonForm, JsonShape, NullHandling};
use crate::lower::model::object::{FieldDefault, Object, is_empty_value};
use crate::shape::{Count, Defaults, FieldFlags, JsonTypes, Number};
use serde_json::{Map, Value};

const FROM_FUNCTION: u16 = FieldFlags::DEFAULT_FUNCTION | FieldFlags::CONTAINER_DEFAULT_FUNCTION;

/// The results of two calls to a default function. They differ for a generated id, and in the item
/// order of a `HashSet`.
pub(crate) type DefaultSamples = [Value; 2];

pub(crate) fn sample_defaults(defaults: fn(Defaults) -> Defaults) -> Vec<Option<DefaultSamples>> {
    defaults(Vec::new())
        .into_iter()
        .zip(defaults(Vec::new()))
        .map(|(first, second)| Some([first?, second?]))
        .collect()
}

pub(crate) fn classify_default(
    name: &str,
    flags: u16,
    samples: Option<DefaultSamples>,
    json: &JsonShape,
    secrets: &SecretDetector,
) -> FieldDefault {
    if let Some((value, is_enabled)) = json.inferred.default {
        let value = value.to_value();
        return if is_enabled {
            FieldDefault::InSchema(value)
        } else {
            FieldDefault::SerdeOnly(value)
        };
    }
    match samples {
        Some([Value::Null, Value::Null]) if json.null != NullHandling::Rejected => {
            FieldDefault::None
        }
        Some([mut first, mut second]) => {
            let round_trips = normalize_default(json, &mut first)
                && normalize_default(json, &mut second)
                && first == second;
            // Normalizes `first` again, because without its nulls it may match another untagged
            // variant.
            if !round_trips
                || !normalize_default(json, &mut first)
                || secrets.detect_in_field(name, json, &first)
            {
                FieldDefault::Unknown
            } else if flags & FieldFlags::MAY_SKIP_SERIALIZING != 0 && is_empty_value(&first) {
                // serde omits this value, and a limit such as `min_items = 1` may depend on the
                // omission.
                FieldDefault::SerdeOnly(sort_keys(first))
            } else if flags & FROM_FUNCTION != 0 && contains_scalar(&first, &|scalar| scalar == "")
            {
                // The default function may have read an environment variable that is unset here but
                // set in the operator's environment.
                FieldDefault::Unknown
            } else if contains_scalar(&first, &Value::is_null) {
                // Client-side `kubectl apply` would remove the null from the CRD.
                FieldDefault::SerdeOnly(sort_keys(first))
            } else {
                FieldDefault::InSchema(sort_keys(first))
            }
        }
        None => classify_unsampled_default(flags),
    }
}

/// Classifies the default of a field that has no samples, from its `flags`.
fn classify_unsampled_default(flags: u16) -> FieldDefault {
    if flags & FieldFlags::DEFAULTED != 0 && flags & FieldFlags::SKIPS_NONE == 0 {
        FieldDefault::Unknown
    } else {
        FieldDefault::None
    }
}

fn contains_scalar(value: &Value, predicate: &dyn Fn(&Value) -> bool) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| contains_scalar(item, predicate)),
        Value::Object(fields) => fields.values().any(|field| contains_scalar(field, predicate)),
        _ => predicate(value),
    }
}

pub(crate) fn drop_null_fields(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_null_fields),
        Value::Object(fields) => fields.retain(|_, field| {
            drop_null_fields(field);
            !field.is_null()
        }),
        _ => {}
    }
}

/// Sorts the object keys in `value`, which serde_json's `preserve_order` leaves unsorted.
pub(crate) fn sort_keys(mut value: Value) -> Value {
    value.sort_all_objects();
    value
}

/// Sorts the sets in `value`, and removes each null that is equivalent to a missing field. Returns
/// whether the result is guaranteed to deserialize to the same Rust value.
pub(crate) fn normalize_default(json: &JsonShape, value: &mut Value) -> bool {
    if value.is_null() {
        return json.null == NullHandling::Kept;
    }
    if json.inferred.is_instant || !may_deserialize(json, value) {
        return false;
    }
    match (&json.form, value) {
        (JsonForm::Choice(choice), value) => find_only_matching_variant(choice, value)
            .is_some_and(|json| normalize_default(json, value)),
        (JsonForm::List(items), Value::Array(values)) => {
            let round_trips = values.iter_mut().all(|value| normalize_default(items, value));
            if json.inferred.is_unordered {
                values.sort_by_cached_key(compute_sort_key);
            }
            round_trips
        }
        (JsonForm::Object(object), Value::Object(fields)) => {
            let has_type_fields = !json.extensions.embedded
                || fields.contains_key("apiVersion") && fields.contains_key("kind");
            let mut parts = Vec::new();
            let round_trips = has_type_fields
                && select_parts(object, fields, &mut parts)
                && normalize_fields(&parts, fields, json.preserves_unknown);
            if !json.inferred.is_map
                && !json.constraints.iter().any(|constraint| {
                    matches!(constraint, Constraint::Count(Count::MIN_PROPERTIES, _))
                })
            {
                parts.iter().for_each(|part| drop_redundant_nulls(part, fields));
            }
            round_trips
        }
        // Conversion to `Value` widens an `f32` to `f64`, which adds digits that serde does not
        // serialize.
        (_, value @ Value::Number(_)) if json.inferred.number_format == Some("float") => {
            *value =
                Number { value: value.as_f64().unwrap_or_default(), exact: true, is_f32: true }
                    .to_serialized_value()
                    .into();
            value.as_f64().is_some_and(|number| number.abs() <= super::MAX_F32)
        }
        (JsonForm::Scalar(types), Value::Number(number)) => {
            number.is_i64() || *types == JsonTypes::NUMBER
        }
        // `Quantity::default()` is the empty string, which is not a valid quantity.
        (_, Value::String(text)) => !(text.is_empty() && json.inferred.syntax.is_some()),
        _ => true,
    }
}

fn drop_redundant_nulls(object: &Object, fields: &mut Map<String, Value>) {
    for field in object
        .fields
        .iter()
        .filter(|field| field.default == FieldDefault::None && !object.is_required(field))
    {
        if fields.get(&*field.name).is_some_and(Value::is_null) {
            fields.remove(&*field.name);
        }
    }
}

/// Appends to `parts` `object` and each flattened variant that matches `fields`. Returns false if a
/// variant is ambiguous.
fn select_parts<'s>(
    object: &'s Object,
    fields: &Map<String, Value>,
    parts: &mut Vec<&'s Object>,
) -> bool {
    parts.push(object);
    object.choices.iter().all(|mut choice| {
        loop {
            match take_only_item(
                choice.alternatives.iter().filter(|json| may_deserialize_fields(json, fields)),
            )
            .map(|json| &json.form)
            {
                Some(JsonForm::Choice(inner)) => choice = inner,
                Some(JsonForm::Object(part)) => return select_parts(part, fields, parts),
                _ => return false,
            }
        }
    })
}

fn normalize_fields(
    parts: &[&Object],
    fields: &mut Map<String, Value>,
    preserves_unknown: bool,
) -> bool {
    let iter_declared_fields = || parts.iter().flat_map(|part| &part.fields);
    // An omitted field deserializes to its own default, which may differ from the omitted value.
    let round_trips_when_omitted = |default: &FieldDefault| match default {
        FieldDefault::None => true,
        FieldDefault::Unknown | FieldDefault::Explicit(_) => false,
        FieldDefault::InSchema(value) | FieldDefault::SerdeOnly(value) => is_empty_value(value),
    };
    let mut declared_count = 0;
    let declared_fields_round_trip =
        iter_declared_fields().all(|field| match fields.get_mut(&*field.name) {
            Some(value) => {
                declared_count += 1;
                normalize_default(&field.shape, value)
            }
            None => round_trips_when_omitted(&field.default),
        });
    let additional_properties = parts.iter().find_map(|part| part.additional_properties.as_deref());
    let other_fields_round_trip = declared_count == fields.len()
        || fields.iter_mut().all(|(key, value)| {
            iter_declared_fields().any(|field| field.name == *key)
                || additional_properties.map_or(preserves_unknown, |additional_properties| {
                    normalize_default(additional_properties, value)
                })
        });
    declared_fields_round_trip && other_fields_round_trip && parts.iter().all(|part| !part.is_lossy)
}

/// Returns the alternative of `choice` that can deserialize `value`, if exactly one can. Otherwise
/// `value` may deserialize to another variant than the one that serialized it.
fn find_only_matching_variant<'s>(choice: &'s Choice, value: &Value) -> Option<&'s JsonShape> {
    take_only_item(choice.alternatives.iter().filter(|json| may_deserialize(json, value)))
}

fn take_only_item<T>(mut candidates: impl Iterator<Item = T>) -> Option<T> {
    candidates.next().filter(|_| candidates.next().is_none())
}

/// Returns false only if serde cannot deserialize `value` as `json`.
pub(crate) fn may_deserialize(json: &JsonShape, value: &Value) -> bool {
    let passes_enums = json.constraints.iter().all(|constraint| match constraint {
        Constraint::Enum(names) => !value.is_string() || names.contains(value),
        Constraint::NotEnum(names) => !names.contains(value),
        _ => true,
    });
    match (&json.form, value) {
        (JsonForm::Choice(choice), _) => {
            choice.alternatives.iter().any(|json| may_deserialize(json, value))
        }
        (JsonForm::Object(_), Value::Object(fields)) => may_deserialize_fields(json, fields),
        _ => JsonTypes::from_value(value).is_subset(json.get_json_types()) && passes_enums,
    }
}

fn may_deserialize_fields(json: &JsonShape, fields: &Map<String, Value>) -> bool {
    match &json.form {
        JsonForm::Choice(choice) => {
            choice.alternatives.iter().any(|json| may_deserialize_fields(json, fields))
        }
        JsonForm::Object(object) => {
            let has_key = |name: &str| fields.contains_key(name);
            object.fields.iter().all(|field| match fields.get(&*field.name) {
                // Checks only scalar fields. That distinguishes tags, and avoids traversing a
                // nested value twice.
                Some(value)
                    if matches!(field.shape.form, JsonForm::Scalar(_)) && !value.is_null() =>
                {
                    may_deserialize(&field.shape, value)
                }
                Some(_) => true,
                None => !field.required || field.default.is_explicit(),
            }) && object
                .groups
                .iter()
                .all(|group| !group.required || group.names.iter().any(|name| has_key(name)))
                && !object.absent_keys.iter().any(|name| has_key(name))
        }
        _ => json.is_any_json(),
    }
}

/// Returns a key that orders integers numerically, then strings, then other values by their JSON
/// text.
fn compute_sort_key(value: &Value) -> String {
    match (value.as_i64(), value.as_str()) {
        (Some(integer), _) => format!("0{:020}", integer.abs_diff(i64::MIN)),
        (_, Some(text)) => format!("1{text}"),
        _ => format!("2{}", sort_keys(value.clone())),
    }
}
