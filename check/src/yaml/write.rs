//! Serializes JSON values as block-style YAML.
//!
//! Users commit the output, so it must not depend on the version of a library.

use super::key_order::KeyContext;
use super::plain_scalar::{ScalarType, resolve_plain_scalar};
use serde_json::{Map, Number, Value};

const INDENT: usize = 2;

/// The maximum length in bytes of an implicit key, below YAML's lookahead limit of 1,024
/// characters. A longer key uses the form `? key`.
const MAX_SIMPLE_KEY_BYTES: usize = 1000;

/// Formats `document` without `---` and with a trailing newline. The recursion depth equals its
/// nesting depth.
pub(crate) fn format_document(document: &Value) -> String {
    let mut writer = YamlWriter(String::new());
    match document {
        // A block scalar at the root has no indentation to distinguish its lines from `---`.
        Value::String(text) => writer.0 = format_inline_scalar(text),
        _ => writer.write_value(document, KeyContext::from_document(document), 0),
    }
    writer.0 + "\n"
}

struct YamlWriter(String);

impl YamlWriter {
    /// Writes `value` on the current line. Continuation lines start at the column `indent`.
    fn write_value(&mut self, value: &Value, context: KeyContext, indent: usize) {
        match value {
            Value::Object(fields) if !fields.is_empty() => {
                self.write_object(fields, context, indent)
            }
            Value::Array(items) if !items.is_empty() => self.write_list(items, context, indent),
            Value::String(text) if text.contains('\n') && is_safe_as_block(text) => {
                self.write_block_scalar(text, indent)
            }
            Value::String(text) => self.0 += &format_inline_scalar(text),
            Value::Number(number) => self.0 += &format_number(number),
            other => self.0 += &other.to_string(),
        }
    }

    fn write_object(&mut self, fields: &Map<String, Value>, context: KeyContext, indent: usize) {
        for (index, (key, value)) in context.sort_fields(fields).into_iter().enumerate() {
            if index > 0 {
                self.write_newline(indent);
            }
            self.write_key(key, indent);
            // As in kubectl's output, a list's dashes align with its key.
            let inner = if value.is_array() { indent } else { indent + INDENT };
            match value {
                Value::Object(fields) if !fields.is_empty() => self.write_newline(inner),
                Value::Array(items) if !items.is_empty() => self.write_newline(inner),
                _ => self.0.push(' '),
            }
            match value {
                // A description is more readable as a block scalar than in quotes.
                Value::String(text)
                    if key == "description"
                        && !is_safe_as_plain(text)
                        && is_safe_as_block(text) =>
                {
                    self.write_block_scalar(text, inner);
                }
                _ => self.write_value(value, context.enter_field(key), inner),
            }
        }
    }

    fn write_key(&mut self, key: &str, indent: usize) {
        let key = format_inline_scalar(key);
        if key.len() > MAX_SIMPLE_KEY_BYTES {
            self.0.extend(["? ", &key]);
            self.write_newline(indent);
        } else {
            self.0 += &key;
        }
        self.0.push(':');
    }

    fn write_list(&mut self, items: &[Value], context: KeyContext, indent: usize) {
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.write_newline(indent);
            }
            self.0 += "- ";
            self.write_value(item, context, indent + INDENT);
        }
    }

    fn write_block_scalar(&mut self, text: &str, indent: usize) {
        self.0.push('|');
        // Without an indentation indicator, a parser infers the indentation from the first line.
        if text.starts_with([' ', '\t', '\n']) {
            self.0 += &INDENT.to_string();
        }
        if !text.ends_with('\n') {
            self.0.push('-');
        }
        for line in text.lines() {
            self.write_newline(if line.is_empty() { 0 } else { indent });
            self.0 += line;
        }
    }

    fn write_newline(&mut self, indent: usize) {
        self.0.push('\n');
        self.0.extend(std::iter::repeat_n(' ', indent));
    }
}

/// Formats `number` with a decimal point and a signed exponent, if it has an exponent. YAML 1.1
/// parsers such as PyYAML would otherwise read it as a string.
fn format_number(number: &Number) -> String {
    let text = number.to_string();
    let Some((mantissa, exponent)) = text.split_once('e') else { return text };
    let fraction = if mantissa.contains('.') { "" } else { ".0" };
    let sign = if exponent.starts_with(['+', '-']) { "" } else { "+" };
    format!("{mantissa}{fraction}e{sign}{exponent}")
}

/// Formats `text` on one line, with the minimal quoting that preserves it as a string.
pub(crate) fn format_inline_scalar(text: &str) -> String {
    if is_safe_as_plain(text) {
        return text.into();
    }
    if text.chars().all(is_printable) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(c.escape_default()),
            _ if is_printable(c) => quoted.push(c),
            _ => quoted += &format!("\\u{:04X}", u32::from(c)),
        }
    }
    quoted + "\""
}

fn is_safe_as_plain(text: &str) -> bool {
    let is_indicator = |c| "-?:,[]{}#&*!|>'\"%@`<=".contains(c);
    // kubectl parses `2024-01-02` and `1:30` as strings, but other YAML 1.1 parsers do not.
    let resembles_time = text.trim_start_matches('+').starts_with(|c: char| c.is_ascii_digit())
        && text.contains(['-', ':']);
    resolve_plain_scalar(text) == ScalarType::String
        && text.chars().all(is_printable)
        && text.trim() == text
        && !(text.starts_with(is_indicator)
            || text.starts_with("...")
            || text.ends_with(':')
            || resembles_time)
        && !(text.contains(": ") || text.contains(" #"))
}

/// Whether `text` can be a block scalar without trailing spaces or blank lines, which editors
/// remove.
fn is_safe_as_block(text: &str) -> bool {
    !text.trim().is_empty()
        && text.chars().all(|c| is_printable(c) || matches!(c, '\n' | '\t'))
        && !text.ends_with("\n\n")
        && !text.lines().any(|line| line.ends_with([' ', '\t']))
}

/// Whether `c` needs no escape. YAML 1.1 treats U+2028 and U+2029 as line breaks.
fn is_printable(c: char) -> bool {
    !c.is_control() && !matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}
