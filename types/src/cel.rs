//! Escaping of field names and string literals in CEL rules.

use std::borrow::Cow;
use std::fmt::Write;

/// The reserved words, which a rule escapes as `__word__`.
pub const RESERVED: [&str; 21] = [
    "true",
    "false",
    "null",
    "in",
    "as",
    "break",
    "const",
    "continue",
    "else",
    "for",
    "function",
    "if",
    "import",
    "let",
    "loop",
    "package",
    "namespace",
    "return",
    "var",
    "void",
    "while",
];

/// The character sequences that a CEL identifier escapes, each with its escape. Underscores come
/// first, since the other escapes contain them.
const ESCAPES: [(&str, &str); 4] =
    [("__", "__underscores__"), (".", "__dot__"), ("-", "__dash__"), ("/", "__slash__")];

/// Whether a rule can select the field named `field`.
pub const fn is_selectable(field: &str) -> bool {
    let bytes = field.as_bytes();
    let mut rest = bytes;
    while let [byte, tail @ ..] = rest {
        if !matches!(*byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'-' | b'/') {
            return false;
        }
        rest = tail;
    }
    !matches!(bytes, [] | [b'0'..=b'9', ..])
}

/// Whether [`escape_field_name`] changes `name`.
pub const fn is_escaped(name: &str) -> bool {
    let mut rest = name.as_bytes();
    while let [byte, tail @ ..] = rest {
        if matches!((*byte, tail), (b'.' | b'-' | b'/', _) | (b'_', [b'_', ..])) {
            return true;
        }
        rest = tail;
    }
    crate::keyword_names::find_index(name, &RESERVED).is_some()
}

/// Returns the CEL identifier for `name`, which must satisfy [`is_selectable`].
pub fn escape_field_name(name: &str) -> Cow<'_, str> {
    if !is_escaped(name) {
        name.into()
    } else if RESERVED.contains(&name) {
        format!("__{name}__").into()
    } else {
        let parts =
            std::iter::successors(split_escaped_part(name), |(_, rest)| split_escaped_part(rest));
        parts.map(|(part, _)| part).collect()
    }
}

/// Returns the escaped form of the first character or `__` of `name`, and the rest of `name`.
pub const fn split_escaped_part(name: &str) -> Option<(&str, &str)> {
    let mut index = 0;
    while index < ESCAPES.len() {
        let (raw, escaped) = ESCAPES[index];
        if let Some(rest) = strip_prefix(name, raw) {
            return Some((escaped, rest));
        }
        index += 1;
    }
    if name.is_empty() { None } else { Some(name.split_at(name.ceil_char_boundary(1))) }
}

/// Whether any supported release resolves the CEL `identifier` to the field `name`. Later releases
/// also accept an unescaped reserved word.
pub const fn matches_field_name(mut identifier: &str, mut name: &str) -> bool {
    if identifier.len() <= name.len() {
        return identifier.len() == name.len() && strip_prefix(name, identifier).is_some();
    }
    if let [b'_', b'_', word @ .., b'_', b'_'] = identifier.as_bytes()
        && word.len() == name.len()
        && strip_prefix(identifier.split_at(2).1, name).is_some()
    {
        return true;
    }
    // Every escape adds at least six bytes. This test is far cheaper than the loop.
    if identifier.len() < name.len() + 6 {
        return false;
    }
    while let Some((part, rest)) = split_escaped_part(name) {
        let Some(remainder) = strip_prefix(identifier, part) else { return false };
        (identifier, name) = (remainder, rest);
    }
    identifier.is_empty()
}

const fn strip_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (mut text_bytes, mut prefix_bytes) = (text.as_bytes(), prefix.as_bytes());
    while let [expected, prefix_rest @ ..] = prefix_bytes {
        match text_bytes {
            [byte, text_rest @ ..] if *byte == *expected => {
                (text_bytes, prefix_bytes) = (text_rest, prefix_rest)
            }
            _ => return None,
        }
    }
    Some(text.split_at(prefix.len()).1)
}

/// Returns the field name that [`escape_field_name`] escapes to `identifier`, if there is one.
pub fn unescape_field_name(identifier: &str) -> Option<String> {
    let word = identifier.strip_prefix("__").and_then(|rest| rest.strip_suffix("__"));
    if let Some(word) = word.filter(|word| RESERVED.contains(word)) {
        return Some(word.into());
    }
    let (mut name, mut rest) = (String::new(), identifier);
    while let Some(character) = rest.chars().next() {
        let plain = &rest[..character.len_utf8()];
        let (raw, consumed) = ESCAPES
            .into_iter()
            .find(|(_, escaped)| rest.starts_with(escaped))
            .unwrap_or((plain, plain));
        name += raw;
        rest = &rest[consumed.len()..];
    }
    (is_selectable(&name) && escape_field_name(&name) == identifier).then_some(name)
}

/// Returns `text` as a single-quoted CEL string literal.
pub fn quote_string(text: &str) -> String {
    let mut literal = String::from("'");
    for character in text.chars() {
        match character {
            '\'' | '\\' => literal.extend(['\\', character]),
            _ if character.is_control() => _ = write!(literal, "\\u{:04x}", character as u32),
            _ => literal.push(character),
        }
    }
    literal + "'"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_field_name_and_quote_string_follow_cel_syntax() {
        assert_eq!(escape_field_name("a.b-c/d__e"), "a__dot__b__dash__c__slash__d__underscores__e");
        assert_eq!(escape_field_name("namespace"), "__namespace__");
        assert_eq!(unescape_field_name("a__dot__b__underscores__c").unwrap(), "a.b__c");
        assert_eq!(
            (
                unescape_field_name("__if__").unwrap().as_str(),
                unescape_field_name("if"),
                unescape_field_name("a__b")
            ),
            ("if", None, None)
        );
        assert_eq!(quote_string("it's\\\n"), r"'it\'s\\\u000a'");
        assert!(["namespace", "a-b", "a__b"].into_iter().all(is_escaped) && !is_escaped("a_b"));
        assert!(
            !is_selectable("1st")
                && !is_selectable("a b")
                && !is_selectable("")
                && is_selectable("a/b")
        );
    }
}
