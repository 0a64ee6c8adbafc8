//! Joins Markdown blocks, and escapes text from a CRD. Escaped text is a single line, suitable for
//! a table cell.

use serde_json::Value;

/// A sequence of blocks, separated by blank lines.
#[derive(Default)]
pub(super) struct MarkdownBlocks(pub String);

impl MarkdownBlocks {
    pub fn write_block(&mut self, block: &str) {
        if !block.is_empty() {
            let separator = if self.0.is_empty() { "" } else { "\n" };
            self.0.extend([separator, block.trim_suffix('\n'), "\n"]);
        }
    }

    pub fn write_heading(&mut self, marker: &str, title: &str, anchor: &str) {
        self.write_block(&format!("<a id=\"{anchor}\"></a>\n\n{marker} {title}"));
    }

    pub fn write_table<const N: usize>(&mut self, header: [&str; N], rows: Vec<[String; N]>) {
        if !rows.is_empty() {
            self.write_block(&format!("| {} |\n{}|", header.join(" | "), "|---".repeat(N)));
            self.0.extend(rows.iter().map(|cells| format!("| {} |\n", cells.join(" | "))));
        }
    }
}

/// Formats `text` verbatim as a code span.
pub(super) fn format_code(text: &str) -> String {
    // A table parses `\|` before the code span does, and renderers disagree on a preceding
    // backslash.
    if text.contains("\\|") {
        return format!("<code>{}</code>", escape_markdown(&escape_control_characters(text)));
    }
    let text = if text.is_empty() {
        "\"\"".into()
    } else {
        escape_control_characters(text).replace('|', "\\|")
    };
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let is_padded =
        !text.trim().is_empty() && (text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']));
    let (fence, padding) = ("`".repeat(longest_run + 1), if is_padded { " " } else { "" });
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// Formats `value` as it would appear in a manifest.
pub(super) fn format_value(value: &Value) -> String {
    match value {
        Value::String(text) => format_code(&crate::yaml::format_inline_scalar(text)),
        _ => {
            let mut sorted = crate::input::to_stored_form(value.clone());
            sorted.sort_all_objects();
            format_code(&sorted.to_string())
        }
    }
}

/// Formats a description or a message. Its paragraphs, list items, code spans and URLs are
/// preserved, and all other markup is escaped.
pub(super) fn format_prose(text: &str) -> String {
    let (mut result, mut is_new_paragraph) = (String::new(), false);
    for line in text.split(['\n', '\r']).map(|line| (line.trim(), line.starts_with([' ', '\t']))) {
        let (line, is_indented) = line;
        if line.is_empty() {
            is_new_paragraph = true;
            continue;
        }
        let is_item =
            line.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['-', '*', '.', '`']);
        result += match result.is_empty() {
            true => "",
            false if is_new_paragraph || is_item || is_indented => "<br>",
            false => " ",
        };
        result += &escape_outside_code(&escape_control_characters(&line.replace('\t', " ")));
        is_new_paragraph = false;
    }
    result
}

/// Like [`format_prose`], for the start of a line, where a dash or a number would begin a list.
pub(super) fn format_paragraph(text: &str) -> String {
    let mut text = format_prose(text);
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    if text[digits..].starts_with(['-', '+', '=', '.', ')', ':']) {
        text.insert(digits, '\\');
    }
    text
}

fn escape_outside_code(line: &str) -> String {
    if line.contains("``") || line.matches('`').count() % 2 == 1 {
        return escape_with_links(line);
    }
    line.split('`')
        .enumerate()
        .map(
            |(index, part)| {
                if index % 2 == 1 { format_code(part) } else { escape_with_links(part) }
            },
        )
        .collect()
}

/// Escapes `text`, and makes each URL an explicit link. GitHub would link a bare URL including the
/// backslashes of its escapes.
fn escape_with_links(text: &str) -> String {
    let (mut result, mut end) = (String::new(), 0);
    for (start, _) in text.match_indices(['h', 'w']) {
        if start >= end
            && !text[..start].ends_with(char::is_alphanumeric)
            && let Some(url) = parse_url(&text[start..])
        {
            result += &escape_markdown(&text[end..start]);
            result += &match url.starts_with("www.") {
                // After `!`, the link would be an image.
                true if result.ends_with('!') => escape_markdown(url),
                true => format!("[{}](<http://{url}>)", escape_markdown(url)),
                false => format!("<{url}>"),
            };
            end = start + url.len();
        }
    }
    result + &escape_markdown(&text[end..])
}

/// Returns the URL at the start of `text`, without the punctuation of the enclosing sentence.
fn parse_url(text: &str) -> Option<&str> {
    let address =
        ["https://", "http://", "www."].iter().find_map(|prefix| text.strip_prefix(prefix))?;
    if !address.starts_with(char::is_alphanumeric) {
        return None;
    }
    let mut open_count = 0usize;
    let ends_url = |c: char| match c {
        '(' | '[' | '{' => {
            open_count += 1;
            false
        }
        ')' | ']' | '}' => open_count.checked_sub(1).map(|count| open_count = count).is_none(),
        _ => c.is_whitespace() || "<>|\\`\"".contains(c),
    };
    let url = text.split(ends_url).next()?;
    Some(url.trim_end_matches(['.', ',', ':', ';', '!', '?', '*', '_', '~', '\'']))
}

fn escape_markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (offset, c) in text.char_indices() {
        let is_in_word = || {
            text[..offset].ends_with(char::is_alphanumeric)
                && text[offset + 1..].starts_with(char::is_alphanumeric)
        };
        match c {
            // Some renderers do not support a backslash escape for these characters.
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            // GitHub would link the rest of the word, including the backslashes of its escapes.
            ':' if text[offset..].starts_with("://") => escaped += "\\:",
            '.' if text[..offset].ends_with("www") => escaped += "\\.",
            // `_` and `#` are not markup inside a word.
            '_' | '#' if is_in_word() => escaped.push(c),
            '\\' | '`' | '*' | '_' | '#' | '[' | ']' | '|' | '~' | '$' | '{' | '}' => {
                escaped.extend(['\\', c])
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

fn escape_control_characters(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    text.chars().for_each(|c| {
        if c.is_control() { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    });
    escaped
}
