//! Splits a file into documents. Like kubectl, it splits by lines before any YAML parsing.

use super::{YamlError, json};
use serde::de::IgnoredAny;
use std::cell::OnceCell;

/// The unparsed text of one document.
pub(crate) struct RawDocument<'a> {
    pub text: &'a str,
    pub(super) first_line: usize,
    pub(super) is_json: bool,
    /// Whether the file had bytes that are invalid in its encoding.
    pub(super) has_invalid_encoding: bool,
    /// `text` with a line feed for each U+2028 and U+2029, if it has one.
    pub(super) separated_text: OnceCell<String>,
    /// `text` rewritten for the YAML 1.2 parser, if that was necessary.
    pub(super) rewritten_text: OnceCell<String>,
}

#[derive(Clone)]
pub(crate) struct DocumentSplitter<'a> {
    rest: &'a str,
    line: usize,
    /// The number of JSON values read so far, or `None` if the file is not a JSON stream.
    json_value_count: Option<usize>,
    has_invalid_encoding: bool,
}

impl<'a> DocumentSplitter<'a> {
    pub(super) fn new(text: &'a str, has_invalid_encoding: bool) -> Self {
        DocumentSplitter {
            rest: text,
            line: 1,
            json_value_count: text.trim_start().starts_with('{').then_some(0),
            has_invalid_encoding,
        }
    }

    /// Returns the length of the text that has not been split yet.
    pub fn count_remaining_bytes(&self) -> usize {
        self.rest.len()
    }

    fn take_document(&mut self, length: usize) -> RawDocument<'a> {
        let (text, first_line) = (&self.rest[..length], self.line);
        self.rest = &self.rest[length..];
        self.line += count_lines(text);
        RawDocument {
            text,
            first_line,
            is_json: self.json_value_count.is_some(),
            has_invalid_encoding: self.has_invalid_encoding,
            separated_text: OnceCell::new(),
            rewritten_text: OnceCell::new(),
        }
    }

    fn take_json_document(&mut self, count: usize) -> Option<Result<RawDocument<'a>, YamlError>> {
        let mut values = serde_json::Deserializer::from_str(self.rest).into_iter::<IgnoredAny>();
        match values.next()? {
            Ok(_) => {
                self.json_value_count = Some(count + 1);
                Some(Ok(self.take_document(values.byte_offset())))
            }
            // A YAML document may also start with a brace, and a `---` may follow a JSON document.
            Err(_) if count <= 1 => {
                self.json_value_count = None;
                self.next()
            }
            Err(error) => {
                self.rest = "";
                Some(Err(json::convert_json_error(&error, self.line)))
            }
        }
    }

    fn take_yaml_document(&mut self) -> Result<RawDocument<'a>, YamlError> {
        if self.rest.starts_with("---") {
            let separator =
                self.take_document(self.rest.find('\n').map_or(self.rest.len(), |end| end + 1));
            let after = separator.text[3..].trim();
            if !after.is_empty() && !after.starts_with('#') {
                self.take_document(self.find_document_length());
                let message = match after.contains('\r') {
                    true => {
                        "the lines end in a carriage return alone; save the file with LF or CRLF"
                    }
                    false => "kubectl allows only a comment on the line of a `---`",
                };
                return Err(YamlError::new(separator.first_line, message));
            }
        }
        Ok(self.take_document(self.find_document_length()))
    }

    fn find_document_length(&self) -> usize {
        match self.rest.starts_with("---") {
            true => 0,
            false => memchr::memmem::find(self.rest.as_bytes(), b"\n---")
                .map_or(self.rest.len(), |end| end + 1),
        }
    }
}

impl<'a> Iterator for DocumentSplitter<'a> {
    type Item = Result<RawDocument<'a>, YamlError>;

    fn next(&mut self) -> Option<Self::Item> {
        match self.json_value_count {
            _ if self.rest.is_empty() => None,
            Some(count) => self.take_json_document(count),
            None => Some(self.take_yaml_document()),
        }
    }
}

pub(super) fn count_lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}
