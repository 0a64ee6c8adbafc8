//! Evaluates `#[structural(default = ...)]`.

use super::defaults::{drop_null_fields, may_deserialize, normalize_default, sort_keys};
use super::secrets::SecretDetector;
use crate::lower::model::error::{LoweringResult, fail_lowering};
use crate::lower::model::json_shape::{JsonForm, JsonShape, NullHandling};
use crate::shape::ServerDefault;
use serde_json::Value;

/// Evaluates `default` for the field `name`, whose shape is `json`. Returns `None` if the result is
/// null.
pub(crate) fn evaluate_server_default(
    default: &ServerDefault,
    name: &str,
    json: &JsonShape,
    secrets: &SecretDetector,
) -> LoweringResult<Option<Value>> {
    let computed = match default {
        ServerDefault::Literal(literal) => return Ok(Some(literal.to_value())),
        ServerDefault::Computed(computed, _) => computed,
    };
    let [value, second_value] = [(); 2].map(|()| {
        let mut value = (computed.evaluate)();
        // Ignores the result, because an explicit default is emitted even where an inferred one
        // would be omitted.
        normalize_default(json, &mut value);
        drop_null_fields(&mut value);
        sort_keys(value)
    });
    if value != second_value {
        fail_lowering("`default` differs between two evaluations. Use a fixed value")
    } else if !has_valid_structure(json, &value) {
        fail_lowering(
            "`default` has other JSON types, keys or variants than the field. Use a value of the \
             field's type",
        )
    } else if secrets.detect_in_field(name, json, &value) {
        fail_lowering(
            "`default` may hold a credential or the value of an environment variable, and a CRD is \
             public. If it holds neither, write it as a literal",
        )
    } else {
        Ok((!value.is_null()).then_some(value))
    }
}

/// Whether `value` has the JSON types, keys and variant names of `json`. Limits are not checked.
fn has_valid_structure(json: &JsonShape, value: &Value) -> bool {
    match (&json.form, value) {
        (_, Value::Null) => json.null != NullHandling::Rejected,
        _ if !may_deserialize(json, value) => false,
        (JsonForm::Choice(choice), _) => {
            choice.alternatives.iter().any(|alternative| has_valid_structure(alternative, value))
        }
        (JsonForm::List(items), Value::Array(values)) => {
            values.iter().all(|item| has_valid_structure(items, item))
        }
        (JsonForm::Object(_), Value::Object(fields)) => fields.iter().all(|(key, field)| {
            let mut candidates = json.list_key_values(key);
            json.for_each_object(&mut |part| {
                candidates.extend(part.additional_properties.as_deref())
            });
            candidates.is_empty() && json.preserves_unknown
                || candidates.iter().any(|candidate| has_valid_structure(candidate, field))
        }),
        _ => true,
    }
}
