//! Parses a printer column's `jsonPath`, which has the syntax of `kubectl -o jsonpath`.
use std::fmt::{self, Display, Formatter};

pub(super) enum Selector {
    /// A field: `.name` or `['name']`.
    Field(String),
    /// List items: `[0]`, `[1:3]` or `[*]`.
    Items,
    /// A filter such as `[?(@.type == "Ready")]`, with the path after the `@`.
    Filter(Vec<Selector>),
    /// A valid selector whose result cannot be derived from the schema, such as `..name` or `.*`.
    Other,
}

/// Parses `path` into its selectors.
pub(super) fn parse_selectors(mut path: &str) -> Result<Vec<Selector>, JsonPathError> {
    let mut selectors = Vec::new();
    while let Some(first) = path.chars().next() {
        let rest = &path[first.len_utf8()..];
        path = match first {
            '.' if rest.starts_with('.') => {
                selectors.push(Selector::Other);
                rest
            }
            '.' => parse_field(rest, &mut selectors),
            '[' if rest.starts_with("?(") => parse_filter(&rest[2..], &mut selectors)?,
            '[' => {
                let (subscript, rest) =
                    rest.split_once(']').ok_or(JsonPathError::UnclosedBracket)?;
                parse_subscript(subscript, &mut selectors)?;
                rest
            }
            ' ' | '\t' | '@' | '$' => rest,
            ']' | ',' | '{' => return Err(JsonPathError::UnexpectedCharacter { character: first }),
            // A literal, or other syntax of kubectl's template language.
            _ => {
                selectors.push(Selector::Other);
                ""
            }
        };
    }
    Ok(selectors)
}

/// Parses a field name, in which a backslash escapes the next character. Returns the rest of
/// `path`.
fn parse_field<'p>(path: &'p str, selectors: &mut Vec<Selector>) -> &'p str {
    let mut is_escaped = false;
    let end = path.find(|c: char| {
        let ends = !is_escaped && (c.is_whitespace() || ".,[]$@{}".contains(c));
        is_escaped = !is_escaped && c == '\\';
        ends
    });
    let (name, rest) = path.split_at(end.unwrap_or(path.len()));
    match name {
        "" => {}
        "*" => selectors.push(Selector::Other),
        _ => selectors.push(Selector::Field(name.replace('\\', ""))),
    }
    rest
}

fn parse_subscript(subscript: &str, selectors: &mut Vec<Selector>) -> Result<(), JsonPathError> {
    let is_bound = |bound: &str| bound.is_empty() || bound.parse::<i64>().is_ok();
    match subscript.strip_prefix('\'').and_then(|key| key.strip_suffix('\'')) {
        _ if subscript.contains(',') => selectors.push(Selector::Other),
        // The server parses the key as a path, so a dot in it must be escaped too.
        Some(key) => selectors.extend(parse_selectors(&format!(".{key}"))?),
        None if subscript == "*"
            || subscript.split(':').count() <= 3 && subscript.split(':').all(is_bound) =>
        {
            selectors.push(Selector::Items)
        }
        None => {
            return Err(JsonPathError::InvalidSubscript);
        }
    }
    Ok(())
}

/// Parses a filter's condition and its closing `)]`. Returns the rest of `path`.
fn parse_filter<'p>(
    path: &'p str,
    selectors: &mut Vec<Selector>,
) -> Result<&'p str, JsonPathError> {
    let mut quote = None;
    let end = path.find(|c: char| {
        match quote {
            None if c == '"' || c == '\'' => quote = Some(c),
            Some(open) if c == open => quote = None,
            _ => {}
        }
        c == ')' && quote.is_none()
    });
    let (condition, rest) = path.split_at(end.ok_or(JsonPathError::UnclosedFilter)?);
    let rest = rest.strip_prefix(")]").ok_or(JsonPathError::InvalidFilterEnd)?;
    let is_operator = |c: char| "!<>=".contains(c);
    let (left, comparison) =
        condition.split_at(condition.find(is_operator).unwrap_or(condition.len()));
    let right = comparison.trim_start_matches(is_operator);
    if !["", "==", "!=", "<", "<=", ">", ">="]
        .contains(&&comparison[..comparison.len() - right.len()])
    {
        return Err(JsonPathError::InvalidOperator);
    }
    if right.trim().starts_with(char::is_alphabetic) && !matches!(right.trim(), "true" | "false") {
        return Err(JsonPathError::UnquotedString);
    }
    selectors.push(Selector::Filter(parse_selectors(left)?));
    Ok(rest)
}

/// A syntax error in a `jsonPath`.
#[derive(Clone, Copy, Debug)]
pub(super) enum JsonPathError {
    UnclosedBracket,
    UnexpectedCharacter { character: char },
    InvalidSubscript,
    UnclosedFilter,
    InvalidFilterEnd,
    InvalidOperator,
    UnquotedString,
}

impl Display for JsonPathError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnclosedBracket => write!(f, "unclosed `[`"),
            Self::UnexpectedCharacter { character } => write!(f, "unexpected `{character}`"),
            Self::InvalidSubscript => write!(
                f,
                "brackets must contain an index, a range, `*`, a single-quoted key or a `?(...)` \
                 filter"
            ),
            Self::UnclosedFilter => write!(f, "unclosed filter or string literal"),
            Self::InvalidFilterEnd => write!(f, "a filter must end in `)]`"),
            Self::InvalidOperator => {
                write!(f, "a filter operator must be `==`, `!=`, `<`, `<=`, `>` or `>=`")
            }
            Self::UnquotedString => write!(f, "a string in a filter must be quoted"),
        }
    }
}
