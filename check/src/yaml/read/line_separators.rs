//! Reads U+2028 and U+2029 as kubectl does: as line breaks that stay in the value of a scalar.
//!
//! `kubectl get -o yaml` writes them unescaped, with indentation after them. For the parser they
//! are ordinary characters, so it gets a line feed for each, and the values are restored later.

use super::dialect::{create_parser, find_block_body};
use super::error::BuildError;
use granit_parser::{Event, ScalarStyle, Span};
use std::borrow::Cow;
use std::ops::Range;

const SEPARATORS: [char; 2] = ['\u{2028}', '\u{2029}'];

/// The separators of a document, each with the index of the line feed that replaces it among all
/// line feeds.
pub(super) struct LineSeparators(Vec<(usize, char)>);

impl LineSeparators {
    /// Returns the separators of `text`, and `text` with a line feed for each.
    pub fn replace_in(text: &str) -> (Self, Cow<'_, str>) {
        if text.is_ascii() || !text.contains(SEPARATORS) {
            return (LineSeparators(Vec::new()), text.into());
        }
        let breaks = text.chars().filter(|c| *c == '\n' || SEPARATORS.contains(c));
        let separators = breaks.enumerate().filter(|(_, c)| *c != '\n').collect();
        (LineSeparators(separators), text.replace(SEPARATORS, "\n").into())
    }

    /// Converts the 0-based `line_index` in the replaced text to the one in the original.
    pub fn restore_line_index(&self, line_index: usize) -> usize {
        line_index - self.0.partition_point(|(index, _)| *index < line_index)
    }

    /// Restores the separators in the value of `event`, which covers `span` in the replaced `text`.
    pub fn restore_scalar(
        &self,
        event: &mut Event,
        span: Span,
        text: &str,
    ) -> Result<(), BuildError> {
        let (Event::Scalar { value, style, .. }, Some(range), false) =
            (event, span.byte_range(), self.0.is_empty())
        else {
            return Ok(());
        };
        let is_block = matches!(style, ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. });
        let start = if is_block { find_block_body(text, range.start, value) } else { range.start };
        let count_breaks =
            |range: Range<usize>| text.get(range).map_or(0, |part| part.matches('\n').count());
        let first_break = (span.start.line() - 1 + count_breaks(range.start..start))
            .saturating_sub(count_breaks(start..range.start));
        let source = text.get(start..range.end).unwrap_or_default();
        let restored_source = self.restore_text(source, first_break);
        if restored_source == source {
            return Ok(());
        }
        *value = match style {
            // A literal scalar keeps its line breaks in order, up to those that it chomps.
            ScalarStyle::Literal { .. } => self.restore_text(value, first_break).into(),
            ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. } => {
                parse_quoted_scalar(&restored_source).ok_or(BuildError::LineSeparator)?.into()
            }
            _ => return Err(BuildError::LineSeparator),
        };
        Ok(())
    }

    /// Restores the separators in `text`, whose first line feed has the index `first_break`.
    fn restore_text(&self, text: &str, first_break: usize) -> String {
        let mut next_break = first_break;
        let restore_character = |c| {
            if c != '\n' {
                return c;
            }
            next_break += 1;
            let found = self.0.binary_search_by_key(&(next_break - 1), |(index, _)| *index);
            found.map_or(c, |index| self.0[index].1)
        };
        text.chars().map(restore_character).collect()
    }
}

/// Parses the quoted scalar `source`, without the whitespace around its separators.
fn parse_quoted_scalar(source: &str) -> Option<String> {
    let is_blank = |c| matches!(c, ' ' | '\t' | '\r' | '\n');
    let (mut normalized, mut rest) = (String::new(), source);
    while let Some(offset) = rest.find(SEPARATORS) {
        let content = rest[..offset].trim_end_matches(is_blank);
        let after = rest[offset..].trim_start_matches(|c| is_blank(c) || SEPARATORS.contains(&c));
        let breaks = rest[content.len()..rest.len() - after.len()].replace([' ', '\t', '\r'], "");
        normalized += content;
        // Line folding drops a leading line feed, and the parser drops one more from each run.
        for run in breaks.trim_prefix('\n').split_inclusive(SEPARATORS) {
            normalized += if run.starts_with('\n') { "\n" } else { "" };
            normalized += run;
        }
        rest = after;
    }
    normalized += rest;
    create_parser(&normalized).map_while(Result::ok).find_map(|(event, _)| match event {
        Event::Scalar { value, .. } => Some(value.into_owned()),
        _ => None,
    })
}
