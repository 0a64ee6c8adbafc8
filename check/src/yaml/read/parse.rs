//! Parses a YAML document.

use super::build::DocumentBuilder;
use super::dialect::{self, DialectError, DialectValidator};
use super::error::BuildError;
use super::line_separators::LineSeparators;
use super::scalar::Scalar;
use super::split::count_lines;
use super::{RawDocument, YamlDocument, YamlError};
use granit_parser::{ErrorKind, Event, ScanError};
use std::borrow::Cow;

pub(super) fn parse_yaml<'p>(raw_document: &'p RawDocument) -> Result<YamlDocument<'p>, YamlError> {
    dialect::validate_characters(raw_document)?;
    let (separators, text) = LineSeparators::replace_in(raw_document.text);
    let text = match text {
        Cow::Borrowed(text) => text,
        Cow::Owned(text) => raw_document.separated_text.get_or_init(|| text),
    };
    let build = |text| build_document(raw_document, text, &separators);
    build(text).or_else(|error| match dialect::rewrite_kubectl_syntax(text) {
        Some(rewritten) => build(raw_document.rewritten_text.get_or_init(|| rewritten)),
        None => Err(error),
    })
}

fn build_document<'a>(
    raw_document: &RawDocument,
    text: &'a str,
    separators: &LineSeparators,
) -> Result<YamlDocument<'a>, YamlError> {
    let (mut builder, mut validator) =
        (DocumentBuilder::new(raw_document), DialectValidator::new(text));
    let convert_line = |index| raw_document.first_line + separators.restore_line_index(index);
    for event in dialect::create_parser(text) {
        let marker = event.as_ref().map_or_else(|error| *error.marker(), |(_, span)| span.start);
        builder.line = convert_line(marker.line().saturating_sub(1));
        if builder.is_complete()
            && event.as_ref().map_or(true, |(event, span)| event.is_node() && !span.is_empty())
        {
            let cause = match text.contains("\r---") {
                true => "the lines end in a carriage return alone; save the file with LF or CRLF",
                false => "its first object has ended; check the indentation, or add a `---`",
            };
            builder
                .add_warning(format!("kubectl ignores the rest of this document, since {cause}"));
            break;
        }
        let (mut event, span) = event.map_err(|error| {
            add_template_hint(raw_document, builder.line, convert_scan_error(&error))
        })?;
        validator.validate_event(&event, span).map_err(|DialectError { offset, message }| {
            YamlError::new(convert_line(count_lines(&text[..offset])), message)
        })?;
        separators
            .restore_scalar(&mut event, span, text)
            .map_err(|cause| YamlError::new(builder.line, cause))?;
        if !builder.is_complete() {
            apply_event(&mut builder, event)
                .map_err(|cause| add_template_hint(raw_document, builder.line, cause))?;
        }
    }
    Ok(builder.document)
}

fn apply_event<'a>(builder: &mut DocumentBuilder<'a>, event: Event<'a>) -> Result<(), BuildError> {
    match event {
        Event::Scalar { value, style, anchor_id, tag, .. } => {
            builder.add_scalar(Scalar::new(value, style, tag.as_deref())?, anchor_id)
        }
        Event::SequenceStart { anchor_id, .. } => builder.begin_list(anchor_id),
        Event::MappingStart { anchor_id, .. } => builder.begin_object(anchor_id),
        Event::SequenceEnd { .. } | Event::MappingEnd { .. } => builder.end_collection(),
        Event::Alias { anchor_id, .. } => builder.add_alias(anchor_id),
        _ => Ok(()),
    }
}

fn convert_scan_error(error: &ScanError) -> BuildError {
    match error.kind() {
        ErrorKind::RecursionLimitExceeded => BuildError::TooDeep,
        _ => BuildError::Syntax { message: error.info().to_string() },
    }
}

/// Converts `cause` to a [`YamlError`], with a hint if the document has a template action at or
/// before `line`.
fn add_template_hint(raw_document: &RawDocument, line: usize, cause: BuildError) -> YamlError {
    let has_template_action = |text: &str| {
        let before = text.split_once("{{").map(|(before, _)| before.trim());
        before.is_some_and(|before| {
            before.is_empty() || before.ends_with([':', '-']) && !before.starts_with('#')
        })
    };
    let mut lines = raw_document.text.lines().take(line + 1 - raw_document.first_line);
    let advice = "; if `{{` marks a template, render the file first, as with `helm template`";
    let advice = if lines.any(has_template_action) { advice } else { "" };
    YamlError::new(line, format_args!("{cause}{advice}"))
}
