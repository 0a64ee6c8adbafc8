//! Builds a compile error: its message, and the site that determines its span.

use crate::const_str::{are_equal, find_by_name, split_at_delimiter};

/// A placeholder for the backticked name of the type and field that have the error. Only the derive
/// has their Rust names.
pub(crate) const LOCATION_PLACEHOLDER: &str = "\u{1}";

pub(crate) type CheckResult = Result<(), CompileError>;

const CAPACITY: usize = 1024;

/// A variant and a field of the type under check, as indices into its shape.
#[derive(Clone, Copy)]
pub(crate) struct ErrorSite {
    pub variant: u16,
    pub field: u16,
}

/// A wildcard index that matches every variant or field.
pub(crate) const ALL_INDICES: u16 = u16::MAX;

impl ErrorSite {
    pub const TYPE: ErrorSite = ErrorSite { variant: ALL_INDICES, field: ALL_INDICES };
}

pub(crate) struct CompileError {
    text: MessageBuffer,
    pub site: ErrorSite,
    /// The pre-order index of the invalid marker among the site's markers.
    pub marker: u16,
}

impl CompileError {
    /// Replaces each `{name}` in `template` that `values` has. Any other braces stay.
    pub const fn from_template(mut template: &str, values: &[(&str, &str)]) -> CompileError {
        let mut text = MessageBuffer::EMPTY;
        loop {
            let (before, from_brace) = split_at_delimiter(template, b"{");
            text.extend(&[before]);
            let Some((_, after_brace)) = from_brace.split_at_checked(1) else { break };
            let (name, from_end) = split_at_delimiter(after_brace, b"}");
            let value = if are_equal(name, "here") {
                Some(LOCATION_PLACEHOLDER)
            } else {
                find_by_name(name, values)
            };
            let (part, rest) = if let Some(value) = value {
                (value, from_end.split_at(1).1)
            } else {
                ("{", after_brace)
            };
            text.extend(&[part]);
            template = rest;
        }
        CompileError { text, site: ErrorSite::TYPE, marker: ALL_INDICES }
    }

    pub const fn as_str(&self) -> &str {
        self.text.as_str()
    }

    /// Appends the text of `other`.
    pub const fn append_error(self, other: CompileError) -> CompileError {
        self.append_text(&[other.text.as_str()])
    }

    pub const fn append_text(mut self, parts: &[&str]) -> CompileError {
        self.text.extend(parts);
        self
    }

    pub const fn with_site(mut self, site: ErrorSite) -> CompileError {
        self.site = site;
        self
    }

    /// Replaces every [`LOCATION_PLACEHOLDER`] with the concatenation of `location`.
    pub const fn substitute_location(&self, location: &[&str]) -> CompileError {
        let mut text = MessageBuffer::EMPTY;
        let bytes = self.text.as_str().as_bytes();
        for_each!(for byte in bytes {
            if *byte == LOCATION_PLACEHOLDER.as_bytes()[0] {
                text.extend(location)
            } else {
                text.push(*byte)
            }
        });
        CompileError { text, ..*self }
    }

    /// Panics with the message, which rustc reports at the caller's span.
    #[track_caller]
    pub const fn raise(&self, location: &[&str]) {
        panic!("{}", self.substitute_location(location).text.as_str());
    }
}

/// Formats `number` in decimal.
pub(crate) const fn format_decimal(number: u64) -> MessageBuffer {
    let (mut digits, mut unit) = (MessageBuffer::EMPTY, 1);
    while number / unit >= 10 {
        unit *= 10;
    }
    while unit > 0 {
        digits.push(b'0' + (number / unit % 10) as u8);
        unit /= 10;
    }
    digits
}

pub(crate) struct MessageBuffer {
    bytes: [u8; CAPACITY],
    length: usize,
}

impl MessageBuffer {
    const EMPTY: MessageBuffer = MessageBuffer { bytes: [0; CAPACITY], length: 0 };

    const fn push(&mut self, byte: u8) {
        if self.length < CAPACITY {
            self.bytes[self.length] = byte;
            self.length += 1;
        }
    }

    const fn extend(&mut self, parts: &[&str]) {
        for_each!(for part in parts {
            let bytes = part.as_bytes();
            for_each!(for byte in bytes {
                self.push(*byte);
            });
        });
    }

    pub const fn as_str(&self) -> &str {
        let mut length = self.length;
        loop {
            // A full buffer may end inside a character.
            match str::from_utf8(self.bytes.split_at(length).0) {
                Ok(text) => return text,
                Err(error) => length = error.valid_up_to(),
            }
        }
    }
}
