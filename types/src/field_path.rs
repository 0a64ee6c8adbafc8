//! The syntax of a rule's `fieldPath`, such as `.labels['app.kubernetes.io/name']`.

/// The key that one step of a path names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key<'a> {
    /// From `.name`. A selectable field may have no other steps.
    Dotted(&'a str),
    /// From `['name']`, still escaped.
    Quoted(&'a str),
}

impl Key<'_> {
    /// Returns the unescaped key, or `None` if it has an escape that the API server rejects.
    #[must_use]
    pub fn to_json_key(self) -> Option<String> {
        let quoted = match self {
            Key::Dotted(name) => return Some(name.to_owned()),
            Key::Quoted(quoted) => quoted,
        };
        let (mut chars, mut name) = (quoted.chars(), String::new());
        while let Some(character) = chars.next() {
            name.push(match character {
                '\\' => char::from(
                    b"\x07\x08\x0C\n\r\t\x0B'\\"
                        [r"abfnrtv'\".find(chars.next().unwrap_or('\\'))?],
                ),
                _ => character,
            });
        }
        Some(name)
    }
}

/// Returns the first step of `path` and the remainder, or `None` if `path` is empty or that step is
/// malformed.
#[must_use]
pub const fn split_first_step(path: &str) -> Option<(Key<'_>, &str)> {
    let (opening, rest) = split_token(path);
    let (name, rest) = split_token(rest);
    let (closing, after_bracket) = split_token(rest);
    match (opening.as_bytes(), name.as_bytes(), closing.as_bytes()) {
        (b".", [_, ..], _) => Some((Key::Dotted(name), rest)),
        (b"[", [b'\'', inner @ .., b'\''], b"]") => {
            Some((Key::Quoted(name.split_at(1).1.split_at(inner.len()).0), after_bracket))
        }
        _ => None,
    }
}

/// Splits `text` into its first token (a delimiter, a quoted string or a bare name) and the
/// remainder.
const fn split_token(text: &str) -> (&str, &str) {
    let bytes = text.as_bytes();
    let mut end = 0;
    while end < bytes.len() {
        match (bytes[0], bytes[end]) {
            (b'\'', b'\'') if end > 0 && bytes[end - 1] != b'\\' => return text.split_at(end + 1),
            (b'\'', _) => {}
            (_, b'.' | b'[' | b']') => return text.split_at(if end == 0 { 1 } else { end }),
            _ => {}
        }
        end += 1;
    }
    text.split_at(end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn split_first_step_parses_dotted_and_quoted_keys() {
        assert_eq!(split_first_step(".a.b"), Some((Key::Dotted("a"), ".b")));
        assert_eq!(split_first_step(r"['a.\'b'].c"), Some((Key::Quoted(r"a.\'b"), ".c")));
        assert_eq!(Key::Quoted(r"a.\'b").to_json_key().unwrap(), "a.'b");
        assert_eq!(Key::Quoted(r"\x").to_json_key(), None);
        for malformed in ["", "a", ".", "[0]", "['a'", "[a]", "[']"] {
            assert_eq!(split_first_step(malformed), None, "{malformed}");
        }
    }
}
