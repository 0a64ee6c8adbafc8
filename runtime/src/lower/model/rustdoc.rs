//! Converts a doc comment to the plain text that `kubectl explain` shows.

/// Unindents `docs`, and replaces each link with its text. Removes hidden doctest lines, link
/// definitions and everything after a `---` line.
pub(crate) fn to_plain_text(docs: &str) -> String {
    // Fast path for a single line without a link, a code fence or a horizontal rule.
    if !docs.bytes().any(|byte| matches!(byte, b'\n' | b'[')) && docs.trim() != "---" {
        return docs.trim_start_matches([' ', '\t']).trim_end().to_owned();
    }
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let common_indent =
        docs.lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    let mut text = String::with_capacity(docs.len());
    let mut fence: Option<CodeFence> = None;
    // A link may span lines, so links are replaced in all the text between two code blocks at once.
    let mut prose_start = 0;
    for line in docs.lines().map(|line| line.get(common_indent..).unwrap_or("").trim_end()) {
        let trimmed = line.trim_start();
        let mut output_line = line;
        match &fence {
            Some(open) if trimmed.starts_with(open.marker) => fence = None,
            Some(CodeFence { is_rust: true, .. })
                if trimmed == "#" || trimmed.starts_with("# ") =>
            {
                continue;
            }
            Some(CodeFence { is_rust: true, .. }) if line.starts_with("##") => {
                output_line = &line[1..]
            }
            Some(_) => {}
            None if trimmed == "---" => break,
            None if is_link_definition(trimmed) => continue,
            None => {
                fence = CodeFence::parse_opening_line(trimmed);
                if fence.is_none() {
                    text.extend([line, "\n"]);
                    continue;
                }
                replace_links(&mut text, prose_start, docs);
            }
        }
        text.extend([output_line, "\n"]);
        prose_start = text.len();
    }
    replace_links(&mut text, prose_start, docs);
    text.truncate(text.trim_end().len());
    text.drain(..text.len() - text.trim_start_matches('\n').len());
    text
}

struct CodeFence<'a> {
    marker: &'a str,
    is_rust: bool,
}

impl CodeFence<'_> {
    fn parse_opening_line(line: &str) -> Option<CodeFence<'_>> {
        let character = line.chars().next().filter(|character| matches!(character, '`' | '~'))?;
        let (marker, language) =
            line.split_at(line.len() - line.trim_start_matches(character).len());
        let is_rust = language.split([',', ' ']).all(|word| {
            matches!(word, "" | "rust" | "ignore" | "no_run" | "should_panic" | "compile_fail")
                || word.starts_with("edition")
        });
        (marker.len() >= 3 && !language.contains('`')).then_some(CodeFence { marker, is_rust })
    }
}

fn is_link_definition(line: &str) -> bool {
    line.starts_with('[')
        && line
            .split_once("]: ")
            .is_some_and(|(label, target)| !label.contains(']') && !target.trim().contains(' '))
}

/// Replaces each link in `text[start..]` with its text. `docs` contains the link definitions.
fn replace_links(text: &mut String, start: usize, docs: &str) {
    if !text[start..].contains('[') {
        return;
    }
    let prose = text.split_off(start);
    let mut rest = prose.as_str();
    while let Some(position) = rest.find(['[', '`', '\\']) {
        let (before, remainder) = rest.split_at(position);
        text.push_str(before);
        let follows_word =
            text.ends_with(|last: char| last.is_alphanumeric() || matches!(last, ']' | ')' | '_'));
        let length = match remainder.as_bytes() {
            [b'\\', b'[' | b']', ..] => {
                text.push_str(&remainder[1..2]);
                2
            }
            [b'[', ..] if let Some(link) = Link::parse_prefix(remainder, docs, follows_word) => {
                text.push_str(link.text);
                if let Some(url) =
                    link.target.filter(|target| target.contains("://") && *target != link.text)
                {
                    text.extend([" (", url, ")"]);
                }
                link.length
            }
            _ => {
                let length =
                    if remainder.starts_with('`') { measure_code_span(remainder) } else { 1 };
                text.push_str(&remainder[..length]);
                length
            }
        };
        rest = &remainder[length..];
    }
    text.push_str(rest);
}

fn measure_code_span(text: &str) -> usize {
    let backtick_count = text.len() - text.trim_start_matches('`').len();
    text[backtick_count..]
        .find(&text[..backtick_count])
        .map_or(backtick_count, |end| end + 2 * backtick_count)
}

struct Link<'a> {
    text: &'a str,
    target: Option<&'a str>,
    length: usize,
}

impl<'a> Link<'a> {
    /// Parses the link at the start of `remainder`. Returns `None` for brackets that rustdoc would
    /// not resolve, as in `items[0]` or `[a-z]`.
    fn parse_prefix(remainder: &'a str, docs: &'a str, follows_word: bool) -> Option<Link<'a>> {
        let label = extract_bracketed(remainder, '[', ']')?;
        let (length, after) = (label.len() + 2, &remainder[label.len() + 2..]);
        let is_target = |target: &str| {
            target.contains("://")
                || target.starts_with(['#', '.', '/'])
                || is_path(target)
                || target.ends_with(".html")
        };
        if let Some(target) = extract_bracketed(after, '(', ')')
            && let address = target.split(' ').next().unwrap_or("")
            && is_target(address)
        {
            return Some(Link {
                text: label,
                target: Some(address),
                length: length + target.len() + 2,
            });
        }
        if let Some(reference) = extract_bracketed(after, '[', ']') {
            let name = if reference.is_empty() { label } else { reference };
            let target = find_link_definition(name, docs);
            return (target.is_some() || is_item_name(name)).then_some(Link {
                text: label,
                target,
                length: length + reference.len() + 2,
            });
        }
        let target = find_link_definition(label, docs);
        (target.is_some() || !follows_word && is_item_name(label)).then_some(Link {
            text: label,
            target,
            length,
        })
    }
}

/// Returns the text between the `open` that starts `text` and the matching `close`. Scans at most
/// 1,024 characters, so that the total time is linear.
fn extract_bracketed(text: &str, open: char, close: char) -> Option<&str> {
    let (inner, mut depth) = (text.strip_prefix(open)?, 1);
    let (end, _) = inner.char_indices().take(1024).find(|(_, character)| {
        depth += (*character == open) as i32 - (*character == close) as i32;
        depth == 0
    })?;
    Some(&inner[..end])
}

fn find_link_definition<'a>(label: &str, docs: &'a str) -> Option<&'a str> {
    let mut definitions = docs.lines().map(str::trim).filter(|line| is_link_definition(line));
    definitions.find_map(|line| line[1..].strip_prefix(label)?.strip_prefix("]: ")).map(str::trim)
}

fn is_path(text: &str) -> bool {
    let text = text.trim_matches('`').trim_end_matches("()").trim_end_matches('!');
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && text.chars().all(|character| {
            character.is_alphanumeric() || matches!(character, '_' | ':' | '@' | '#' | '<' | '>')
        })
}

/// Whether `label` is a path that is in backticks, contains `::` or is in camel case.
fn is_item_name(label: &str) -> bool {
    let is_camel_case = label.starts_with(char::is_uppercase) && label.contains(char::is_lowercase);
    is_path(label) && (label.starts_with('`') || label.contains("::") || is_camel_case)
}

#[cfg(test)]
mod tests {
    use super::to_plain_text;

    #[test]
    fn to_plain_text_reduces_links_to_text() {
        assert_eq!(
            to_plain_text(" See [`Foo`], [Bar], [a::b] and [the\n docs](crate::Baz)."),
            "See `Foo`, Bar, a::b and the\ndocs."
        );
        assert_eq!(
            to_plain_text(" [One][x], [two][`Two`], [x].\n\n [x]: crate::X"),
            "One, two, x."
        );
        assert_eq!(
            to_plain_text(" [RFC](https://example.org/a_(b))"),
            "RFC (https://example.org/a_(b))"
        );
    }

    #[test]
    fn to_plain_text_keeps_other_brackets() {
        for text in [
            "items[0] and m[Key]",
            "^[a-z]([-a-z0-9]*[a-z0-9])?$",
            "[a-z][0-9]",
            "in [0, 1]",
            "`[Foo]`",
            "[TODO] é[",
        ] {
            assert_eq!(to_plain_text(text), text);
        }
        assert_eq!(to_plain_text(r"\[Foo\]"), "[Foo]");
    }

    #[test]
    fn to_plain_text_hides_lines_only_in_rust_blocks() {
        assert_eq!(
            to_plain_text(" ```\n # use a;\n [B];\n ```\n ```yaml\n # note\n ---\n ```"),
            "```\n[B];\n```\n```yaml\n# note\n---\n```"
        );
    }

    #[test]
    fn to_plain_text_stops_at_horizontal_rule() {
        assert_eq!(
            to_plain_text("\n Shown.\n   Indented.\n\n ---\n Internal."),
            "Shown.\n  Indented."
        );
    }
}
