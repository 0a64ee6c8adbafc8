//! Abbreviates a generated object for a message.

use crate::diagnostics::field_pattern::{FieldPattern, PatternSegment};
use crate::yaml::format_document;
use serde_json::{Value, json};
use std::fmt::{self, Display, Formatter};

const MAX_ITEMS: usize = 4;
const MAX_KEYS: usize = 24;
const MAX_CHARACTERS: usize = 80;
/// The maximum number of nesting levels that `format_inline` elides one at a time, before it elides
/// all levels.
const MAX_ELIDED_LEVELS: usize = 24;

/// Displays an object as YAML, without its `apiVersion`, `kind` and generated name, and with long
/// values truncated.
pub(crate) struct ObjectExcerpt<'v>(pub &'v Value);

impl ObjectExcerpt<'_> {
    fn to_abbreviated(&self) -> Value {
        let mut abbreviated = abbreviate_value(self.0);
        if let Value::Object(fields) = &mut abbreviated {
            fields.retain(|name, value| match name.as_str() {
                "apiVersion" | "kind" => false,
                "metadata" => *value != json!({"name": "example"}),
                _ => true,
            });
        }
        abbreviated
    }

    /// Formats the object on one line. Above `max_length` characters, it elides the fields that
    /// do not lead to `field`, outermost first.
    pub fn format_inline(&self, field: &FieldPattern, max_length: usize) -> String {
        let abbreviated = self.to_abbreviated();
        let format = |depth| format_flow_value(&abbreviated, &field.0[..depth]);
        let mut texts = (0..field.0.len().min(MAX_ELIDED_LEVELS)).map(format);
        texts
            .find(|text| text.chars().count() <= max_length)
            .unwrap_or_else(|| format(field.0.len()))
    }
}

impl Display for ObjectExcerpt<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(format_document(&self.to_abbreviated()).trim_end())
    }
}

/// Formats `value` in YAML's flow style, with `...` for the siblings of the fields on `path`.
fn format_flow_value(value: &Value, path: &[PatternSegment]) -> String {
    let rest = path.get(1..).unwrap_or_default();
    let format_field = |(name, value): (&String, &Value)| {
        let is_plain = !name.is_empty() && name.chars().all(char::is_alphanumeric);
        let key = if is_plain { name.clone() } else { json!(name).to_string() };
        format!("{key}: {}", format_flow_value(value, rest))
    };
    match (value, path.first()) {
        (Value::Object(fields), Some(PatternSegment::Field(name)))
            if let Some(field) = fields.get_key_value(name) =>
        {
            format!("{{{}{}}}", format_field(field), if fields.len() > 1 { ", ..." } else { "" })
        }
        (Value::Object(fields), _) => {
            format!("{{{}}}", Vec::from_iter(fields.iter().map(format_field)).join(", "))
        }
        (Value::Array(items), _) => {
            let items = items.iter().map(|item| format_flow_value(item, rest));
            format!("[{}]", Vec::from_iter(items).join(", "))
        }
        (scalar, _) => scalar.to_string(),
    }
}

fn abbreviate_value(value: &Value) -> Value {
    match value {
        Value::String(text) if text.chars().nth(MAX_CHARACTERS).is_some() => {
            let start: String = text.chars().take(MAX_CHARACTERS / 4).collect();
            format!("{start}... ({} characters)", text.chars().count()).into()
        }
        Value::Array(items) if items.len() > MAX_ITEMS => {
            json!([abbreviate_value(&items[0]), format!("... ({} items)", items.len())])
        }
        Value::Array(items) => items.iter().map(abbreviate_value).collect(),
        Value::Object(fields) => {
            let rest = (fields.len() > MAX_KEYS)
                .then(|| ("...".to_owned(), format!("({} keys)", fields.len()).into()));
            fields
                .iter()
                .take(MAX_KEYS)
                .map(|(name, value)| (name.clone(), abbreviate_value(value)))
                .chain(rest)
                .collect()
        }
        other => other.clone(),
    }
}
