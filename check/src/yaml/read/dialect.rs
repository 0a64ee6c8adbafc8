//! Handles the differences between kubectl's YAML syntax and YAML 1.2, which the parser implements.

use super::split::count_lines;
use super::{RawDocument, YamlError};
use crate::input::MAX_DEPTH;
use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, Span, StrInput, StructureStyle};
use std::ops::Range;

/// The maximum number of rewrites. Each rewrite parses the text again, so `MAX_REWRITE_BYTES` also
/// limits the total bytes parsed.
const MAX_REWRITES: usize = 200;
const MAX_REWRITE_BYTES: usize = 32 << 20;

pub(super) fn create_parser(text: &str) -> Parser<'_, StrInput<'_>> {
    let options = granit_parser::options! {
        emit_comments: false,
        emit_anchor_events: true,
        bom_inside_document_as_content: true,
        flow_nesting_limit: MAX_DEPTH,
        block_nesting_limit: MAX_DEPTH,
    };
    Parser::new_from_str_with_options(text, options)
}

/// Rejects control characters, as kubectl does even in comments. This includes U+0085, which
/// kubectl treats as a line break.
pub(super) fn validate_characters(raw_document: &RawDocument) -> Result<(), YamlError> {
    // Fast path: most files are printable ASCII.
    let is_printable = |are_printable, byte: u8| {
        are_printable & (matches!(byte, b' '..=b'~') | matches!(byte, b'\t' | b'\n' | b'\r'))
    };
    if raw_document.text.bytes().fold(true, is_printable) {
        return Ok(());
    }
    let is_forbidden = |c: char| {
        c.is_control() && !matches!(c, '\t' | '\n' | '\r') || matches!(c, '\u{fffe}' | '\u{ffff}')
    };
    let Some((offset, character)) =
        raw_document.text.char_indices().find(|(_, c)| is_forbidden(*c))
    else {
        return Ok(());
    };
    let advice =
        if character == '\0' { "; if the file is UTF-16 or UTF-32, save it as UTF-8" } else { "" };
    let message =
        format_args!("the control character U+{:04X} is not allowed{advice}", u32::from(character));
    Err(YamlError::new(
        raw_document.first_line + count_lines(&raw_document.text[..offset]),
        message,
    ))
}

/// Rewrites the syntax that only kubectl accepts: `"it\'s"`, a `#` directly after a quote or a
/// bracket, `[cat, -]`, `[http:]`, and tabs as indentation within brackets.
///
/// Line numbers are preserved. Returns `None` if `text` contains none of these.
pub(super) fn rewrite_kubectl_syntax(text: &str) -> Option<String> {
    let mut rewritten = text.to_owned();
    for _ in 0..MAX_REWRITES.min(MAX_REWRITE_BYTES / text.len().max(1)) {
        let Some((range, replacement)) = find_first_rewrite(&rewritten) else { break };
        rewritten.replace_range(range, &replacement);
    }
    (rewritten != text).then_some(rewritten)
}

fn find_first_rewrite(text: &str) -> Option<(Range<usize>, String)> {
    for event in create_parser(text) {
        match event {
            Ok((Event::Scalar { style: ScalarStyle::Plain { .. }, .. }, span)) => {
                let Range { start, end } = span.byte_range()?;
                if start < end && starts_with_trailing_colon(&text[end..]) {
                    return Some((
                        start..end + 1,
                        format!("'{}'", text[start..=end].replace('\'', "''")),
                    ));
                }
            }
            Ok(_) => {}
            Err(error) => {
                let error_offset = error.marker().byte_offset()?;
                let rest = text.get(error_offset..)?;
                let (range, replacement) = match error.kind() {
                    ErrorKind::CommentNotSeparated if rest.starts_with('#') => {
                        (error_offset..error_offset, " ")
                    }
                    ErrorKind::PlainScalarStartsWithDashFlowIndicator if rest.starts_with('-') => {
                        (error_offset..error_offset + 1, "'-'")
                    }
                    ErrorKind::UnknownQuotedScalarEscape => {
                        let (offset, _) =
                            iter_escapes(rest).find(|(_, escaped)| escaped.starts_with('\''))?;
                        (error_offset + offset..error_offset + offset + 2, r"\x27")
                    }
                    ErrorKind::TabInBlockIndentation => {
                        return replace_flow_tabs(text).map(|replaced| (0..text.len(), replaced));
                    }
                    _ => return None,
                };
                return Some((range, replacement.into()));
            }
        }
    }
    None
}

/// Replaces the tabs between the tokens of flow collections with spaces. Returns `None` if there is
/// none. Tabs directly after a plain scalar remain, since kubectl restricts them too.
fn replace_flow_tabs(text: &str) -> Option<String> {
    let (mut replaced, mut flow_depth, mut gap_start) = (text.to_owned(), 0, 0);
    let without_tabs = text.replace('\t', " ");
    for event in create_parser(&without_tabs) {
        let gap_end = match &event {
            Ok((_, span)) => span.byte_range()?.start,
            Err(error) => error.marker().byte_offset()?,
        };
        if flow_depth > 0 && gap_start < gap_end {
            replaced.replace_range(gap_start..gap_end, &without_tabs[gap_start..gap_end]);
        }
        let Ok((event, span)) = event else { break };
        let end = span.byte_range()?.end;
        gap_start = gap_start.max(end);
        match event {
            Event::SequenceStart { style, .. } | Event::MappingStart { style, .. }
                if flow_depth > 0 || style == StructureStyle::Flow =>
            {
                flow_depth += 1
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } if flow_depth > 0 => {
                flow_depth -= 1
            }
            Event::Scalar { style: ScalarStyle::Plain { .. }, value, .. } if !value.is_empty() => {
                gap_start = text.len() - text[end..].trim_ascii_start().len();
            }
            _ => {}
        }
    }
    (replaced != text).then_some(replaced)
}

/// Whether `rest` starts with a colon that is a mapping indicator in YAML 1.2, but the last
/// character of the scalar for kubectl.
fn starts_with_trailing_colon(rest: &str) -> bool {
    matches!(rest.as_bytes(), [b':', b',' | b']' | b'}', ..])
}

/// Returns the offset of each escape in the double-quoted scalar at the start of `source`, and the
/// text after its backslash.
fn iter_escapes(source: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut characters = source.char_indices().skip(1);
    std::iter::from_fn(move || {
        let (offset, _) =
            characters.find(|(_, c)| matches!(c, '\\' | '"')).filter(|(_, c)| *c == '\\')?;
        characters.next().map(|_| (offset, &source[offset + 1..]))
    })
}

/// Syntax that kubectl rejects, at the byte `offset` of the document.
pub(super) struct DialectError {
    pub offset: usize,
    pub message: &'static str,
}

/// Validates parser events, and rejects syntax that YAML 1.2 accepts but kubectl does not.
pub(super) struct DialectValidator<'a> {
    text: &'a str,
    has_tabs: bool,
    /// The column of each open collection, or `None` if it has flow style.
    open_columns: Vec<Option<usize>>,
    /// The offset after the last scalar or bracket.
    gap_start: usize,
    /// After a plain scalar, the first column in which blank lines may have tabs.
    min_tab_column: Option<usize>,
}

impl<'a> DialectValidator<'a> {
    pub fn new(text: &'a str) -> Self {
        DialectValidator {
            text,
            has_tabs: text.contains('\t'),
            open_columns: Vec::new(),
            gap_start: 0,
            min_tab_column: None,
        }
    }

    pub fn validate_event(&mut self, event: &Event, span: Span) -> Result<(), DialectError> {
        let Some(range) = span.byte_range() else { return Ok(()) };
        let is_in_flow = self.open_columns.last() == Some(&None);
        let mut covers_text =
            is_in_flow || matches!(event, Event::Alias { .. } | Event::StreamEnd { .. });
        let message = match event {
            Event::SequenceStart { style, .. } | Event::MappingStart { style, .. } => {
                covers_text |= *style == StructureStyle::Flow;
                self.open_columns.push((!covers_text).then_some(span.start.col()));
                None
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                self.open_columns.pop().and(None)
            }
            Event::Scalar {
                value,
                style: ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. },
                ..
            } if self.has_tabs && has_ambiguous_tab(self.text, range.start, value) => Some(
                "kubectl allows a tab at the start of a block scalar only if its header states the \
                 indentation, as in `|2`",
            ),
            Event::Scalar { value: text, style, .. } => {
                covers_text = !range.is_empty();
                describe_scalar_error(
                    text,
                    *style,
                    is_in_flow,
                    &self.text[range.start..],
                    range.len(),
                )
            }
            Event::Anchor { name, .. }
                if !name
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)) =>
            {
                Some("kubectl allows only letters, digits, `-` and `_` in the name of an anchor")
            }
            _ => None,
        };
        if let Some(message) = message {
            return Err(DialectError { offset: range.start, message });
        }
        if self.has_tabs && covers_text && range.start >= self.gap_start {
            if let Some(tab) = self.find_leading_tab(range.start).filter(|_| !is_in_flow) {
                let message = "kubectl allows no tab at the start of a line or after a dash";
                return Err(DialectError { offset: tab, message });
            }
            let indentation =
                self.open_columns.last().copied().flatten().map_or(0, |column| column + 1);
            self.min_tab_column =
                matches!(event, Event::Scalar { style: ScalarStyle::Plain { .. }, .. })
                    .then_some(indentation);
            self.gap_start = range.end;
        }
        Ok(())
    }

    /// Returns the offset of the first forbidden tab between the last token and `end`.
    fn find_leading_tab(&self, end: usize) -> Option<usize> {
        let (mut offset, mut min_tab_column) = (self.gap_start, self.min_tab_column);
        for line in self.text[self.gap_start..end].split_inclusive('\n') {
            let column = line.len() - line.trim_start_matches([' ', '-']).len();
            let is_allowed = min_tab_column
                .is_some_and(|min_column| column >= min_column && !line[..column].contains('-'));
            let starts_line = offset == 0 || self.text[..offset].ends_with('\n');
            if starts_line && line[column..].starts_with('\t') && !is_allowed {
                return Some(offset + column);
            }
            min_tab_column = min_tab_column.filter(|_| line.trim().is_empty());
            offset += line.len();
        }
        None
    }
}

/// Returns the offset in `text` of the line after the header of the block scalar with `value`. The
/// scalar's span starts at `span_start`: after its leading blank lines, or at its header if it has
/// only blank lines.
pub(super) fn find_block_body(text: &str, span_start: usize, value: &str) -> usize {
    let is_empty = value.bytes().all(|byte| byte == b'\n');
    let in_header = if is_empty && text[span_start..].starts_with(['|', '>']) {
        span_start
    } else {
        text[..span_start].trim_ascii_end().len()
    };
    text[in_header..].find('\n').map_or(text.len(), |offset| in_header + offset + 1)
}

/// Whether the first line of the block scalar with `value` starts with a tab, and the header does
/// not state the indentation.
fn has_ambiguous_tab(text: &str, span_start: usize, value: &str) -> bool {
    value.trim_start_matches('\n').starts_with('\t') && {
        let header = text[..find_block_body(text, span_start, value)].lines().next_back();
        let mut words = header
            .unwrap_or_default()
            .split_ascii_whitespace()
            .take_while(|word| !word.starts_with('#'));
        !words
            .any(|word| word.starts_with(['|', '>']) && word.contains(|c: char| c.is_ascii_digit()))
    }
}

/// Returns a message if kubectl rejects or misreads the scalar in `source[..length]`. `source`
/// extends to the end of the document.
fn describe_scalar_error(
    text: &str,
    style: ScalarStyle,
    is_in_flow: bool,
    source: &str,
    length: usize,
) -> Option<&'static str> {
    let is_json_only = |(_, escaped): (usize, &str)| match escaped.as_bytes() {
        [b'u', b'd' | b'D', digit, ..] => !(b'0'..b'8').contains(digit),
        other => other.starts_with(b"/"),
    };
    let ends_in_colon = || starts_with_trailing_colon(&source[length..]);
    match style {
        ScalarStyle::DoubleQuoted { .. } => {
            (source[..length].contains('\\') && iter_escapes(source).any(is_json_only)).then_some(
                "in YAML, kubectl supports neither `\\/` nor surrogate pairs; write the character \
                 itself",
            )
        }
        ScalarStyle::Plain { .. }
            if is_in_flow && (text.contains('?') || text.starts_with(':') || ends_in_colon()) =>
        {
            Some(
                "within brackets or braces, kubectl needs quotes around text that has a `?`, or a \
                 `:` at either end",
            )
        }
        _ => None,
    }
}
