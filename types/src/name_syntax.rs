//! The syntax of Kubernetes' names.
#![allow(missing_docs, reason = "the module is hidden from the docs")]

use std::fmt::{self, Display};

pub const MAX_LABEL_LENGTH: usize = 63;
pub const MAX_DOMAIN_LENGTH: usize = 253;

/// The rule that a name breaks. It is displayed after the quoted name, as in
/// `"1a" must begin with a letter`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameError {
    Label,
    FirstCharacter,
    Subdomain,
    Kind,
    LabelValue,
    KeyPrefix,
    EmptyKeyName,
    DotSegment,
    SegmentCharacter,
    ApiVersion,
    MissingDot,
    Duplicate,
    Format,
}

impl Display for NameError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            NameError::Label => {
                "must be 1 to 63 lower-case letters, digits and dashes, with no dash at either end"
            }
            NameError::FirstCharacter => "must begin with a letter",
            NameError::Subdomain => "must be a lower-case domain name of at most 253 characters",
            NameError::Kind => {
                "must be 1 to 63 letters, digits and dashes, beginning with a letter and not \
                 ending in a dash"
            }
            NameError::LabelValue => {
                "must be at most 63 letters, digits, `-`, `_` and `.`, with a letter or digit at \
                 either end"
            }
            NameError::KeyPrefix => "must have a lower-case domain name before its slash",
            NameError::EmptyKeyName => "lacks a name",
            NameError::DotSegment => "cannot be part of a URL's path",
            NameError::SegmentCharacter => "may contain neither `/` nor `%`",
            NameError::MissingDot => "must have at least one dot",
            NameError::Duplicate => "is listed twice",
            NameError::Format => "is not in the format",
            NameError::ApiVersion => "must be a version, or a group, a slash and a version",
        })
    }
}

pub type NameResult = Result<(), NameError>;

/// Whether `text` begins and ends with a character that satisfies `is_edge`, and contains only such
/// characters and those in `inner`.
fn is_word(text: &str, is_edge: fn(char) -> bool, inner: &str) -> bool {
    text.starts_with(is_edge)
        && text.ends_with(is_edge)
        && text.chars().all(|character| is_edge(character) || inner.contains(character))
}

fn is_label(text: &str) -> bool {
    is_word(text, |character| character.is_ascii_lowercase() || character.is_ascii_digit(), "-")
}

pub fn validate_dns1123_label(text: &str) -> NameResult {
    (text.len() <= MAX_LABEL_LENGTH && is_label(text)).ok_or(NameError::Label)
}

pub fn validate_dns1035_label(text: &str) -> NameResult {
    validate_dns1123_label(text)?;
    text.starts_with(|character: char| character.is_ascii_lowercase())
        .ok_or(NameError::FirstCharacter)
}

pub fn validate_dns1123_subdomain(text: &str) -> NameResult {
    (text.len() <= MAX_DOMAIN_LENGTH && text.split('.').all(is_label)).ok_or(NameError::Subdomain)
}

/// Applies `validate` to a prefix such as `generateName`, which may end in a dash.
pub fn validate_prefix(text: &str, validate: fn(&str) -> NameResult) -> NameResult {
    match text.strip_suffix('-') {
        // The API server replaces the dash and the character before it with one `a`, and validates
        // the result.
        Some(start) if !start.is_empty() => start
            .get(..start.len() - 1)
            .map_or(validate(text), |start| validate(&format!("{start}a"))),
        _ => validate(text),
    }
}

pub fn validate_kind(text: &str) -> NameResult {
    validate_dns1035_label(&text.to_lowercase()).or(Err(NameError::Kind))
}

pub fn validate_label_value(text: &str) -> NameResult {
    (text.is_empty()
        || text.len() <= MAX_LABEL_LENGTH
            && is_word(text, |character| character.is_ascii_alphanumeric(), "-_."))
    .ok_or(NameError::LabelValue)
}

/// Validates the key of a label: a name, after an optional domain and slash.
pub fn validate_qualified_name(text: &str) -> NameResult {
    let (domain, name) =
        text.split_once('/').map_or((None, text), |(domain, name)| (Some(domain), name));
    domain.map_or(Ok(()), validate_dns1123_subdomain).or(Err(NameError::KeyPrefix))?;
    (!name.is_empty()).ok_or(NameError::EmptyKeyName)?;
    validate_label_value(name)
}

pub fn validate_path_segment(text: &str) -> NameResult {
    (text != "." && text != "..").ok_or(NameError::DotSegment)?;
    validate_path_segment_prefix(text)
}

pub fn validate_path_segment_prefix(text: &str) -> NameResult {
    (!text.contains(['/', '%'])).ok_or(NameError::SegmentCharacter)
}

pub fn validate_api_version(text: &str) -> NameResult {
    (!text.is_empty() && text.matches('/').count() <= 1).ok_or(NameError::ApiVersion)
}
