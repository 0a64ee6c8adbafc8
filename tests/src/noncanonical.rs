//! Generates non-canonical JSON: input that serde may serialize differently after deserializing it.

use crate::lifecycle::get_property_schema;
use serde_json::{Value, json};

/// Returns each of `samples` with one change: an uppercase string, a duplicate item, an alias, or
/// an added property of `schema`.
pub fn generate_noncanonical_values(schema: &Value, samples: &[Value]) -> Vec<Value> {
    samples.iter().flat_map(|sample| generate_variations(schema, sample)).collect()
}

fn generate_variations(schema: &Value, value: &Value) -> Vec<Value> {
    let mut variations = Vec::new();
    match value {
        Value::String(text) if *text != text.to_uppercase() => {
            variations.push(text.to_uppercase().into())
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                let item_variations = generate_variations(&schema["items"], item);
                for duplicate in item_variations.iter().chain([item]) {
                    variations.push(json!([item, duplicate]));
                }
                for variation in item_variations {
                    variations.push_mut(value.clone())[index] = variation;
                }
            }
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                let field_schema = get_property_schema(schema, name);
                for variation in generate_variations(field_schema, field) {
                    variations.push_mut(value.clone())[name] = variation;
                }
            }
            let declared_properties = schema["properties"].as_object().into_iter().flatten();
            for (name, field_schema) in
                declared_properties.filter(|(name, _)| !fields.contains_key(*name))
            {
                // In the random types, a field has the alias `old_NAME` and a variant has the alias
                // `oldNAME`.
                let mut aliased_fields = fields.clone();
                if let Some(field) = name
                    .strip_prefix("old")
                    .and_then(|name| aliased_fields.remove(name.trim_start_matches('_')))
                {
                    variations.push_mut(aliased_fields.into())[name] = field;
                    continue;
                }
                let placeholder = match field_schema["type"].as_str() {
                    Some("array") => json!([]),
                    Some("string") => json!("A"),
                    Some("integer" | "number") => json!(65),
                    _ => continue,
                };
                variations.push_mut(value.clone())[name] = placeholder.clone();
                variations.push(json!({name: placeholder}));
            }
        }
        _ => {}
    }
    variations
}
