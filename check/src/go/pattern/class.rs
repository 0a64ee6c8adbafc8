//! Parses the single-character elements of a Go pattern: literals, escapes and classes.

use super::{PatternError, unicode};
use crate::release::FeatureSet;

/// A class that matches no character.
pub(super) const EMPTY_CLASS: &str = r"[^\x00-\x{10FFFF}]";
const POSIX_CLASSES: &str =
    "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";

/// A position in the pattern being parsed.
#[derive(Clone, Copy)]
pub(super) struct PatternCursor<'a> {
    pub rest: &'a str,
    /// The release whose syntax is accepted, or `None` for the syntax of any release.
    pub features: Option<FeatureSet<'a>>,
    /// The length of the pattern's suffix from its last `:]`. It avoids a linear search at each
    /// `[:`.
    last_class_suffix_length: usize,
}

impl<'a> PatternCursor<'a> {
    pub fn new(pattern: &'a str, features: Option<FeatureSet<'a>>) -> Self {
        PatternCursor {
            rest: pattern,
            features,
            last_class_suffix_length: pattern.len() - pattern.rfind(":]").unwrap_or(0),
        }
    }

    pub fn next_char(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    pub fn consume_prefix(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    pub fn take_while(&mut self, predicate: impl Fn(char) -> bool) -> &'a str {
        let consumed;
        (consumed, self.rest) =
            self.rest.split_at(self.rest.find(|c| !predicate(c)).unwrap_or(self.rest.len()));
        consumed
    }

    pub fn parse_character_set(&mut self) -> Result<String, PatternError> {
        if self.consume_prefix("[") {
            return self.parse_bracketed_class();
        }
        self.parse_escaped_class()?
            .map_or_else(|| self.parse_code_point().map(escape_code_point), Ok)
    }

    fn parse_bracketed_class(&mut self) -> Result<String, PatternError> {
        let negation = if self.consume_prefix("^") { "^" } else { "" };
        let mut members = String::new();
        // A leading `]` is a literal member of the class.
        while members.is_empty() || !self.consume_prefix("]") {
            let class = match self.parse_posix_class()? {
                None => self.parse_escaped_class()?,
                class => class,
            };
            members += &class.map_or_else(|| self.parse_range(), Ok)?;
        }
        Ok(format!("[{negation}{members}]"))
    }

    fn parse_range(&mut self) -> Result<String, PatternError> {
        let low = self.parse_code_point()?;
        if self.rest.starts_with("-]") || !self.consume_prefix("-") {
            return Ok(escape_code_point(low));
        }
        let high = self.parse_code_point()?;
        if high < low {
            return Err(PatternError::ReversedRange);
        }
        // Go allows surrogates as range bounds, but no string contains one.
        let low = char::from_u32(low).map_or(0xE000, u32::from);
        let high = char::from_u32(high).map_or(0xD7FF, u32::from);
        Ok(if low <= high {
            format!("{}-{}", escape_code_point(low), escape_code_point(high))
        } else {
            EMPTY_CLASS.into()
        })
    }

    fn parse_posix_class(&mut self) -> Result<Option<String>, PatternError> {
        let body =
            self.rest.strip_prefix("[:").filter(|body| body.len() >= self.last_class_suffix_length);
        let Some((name, rest)) = body.and_then(|rest| rest.split_once(":]")) else {
            return Ok(None);
        };
        if !POSIX_CLASSES.split(' ').any(|candidate| candidate == name.trim_prefix('^')) {
            return Err(PatternError::UnknownPosixClass);
        }
        self.rest = rest;
        Ok(Some(format!("[[:{name}:]]")))
    }

    fn parse_escaped_class(&mut self) -> Result<Option<String>, PatternError> {
        let mut lookahead = *self;
        let Some(letter) = lookahead.consume_prefix(r"\").then(|| lookahead.next_char()).flatten()
        else {
            return Ok(None);
        };
        let mut negated = letter.is_ascii_uppercase();
        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9".to_owned(),
            's' => r"\t\n\f\r ".to_owned(),
            'w' => "0-9A-Za-z_".to_owned(),
            'p' => {
                let name = lookahead.parse_class_name().ok_or(PatternError::MissingClassName)?;
                negated ^= name.starts_with('^');
                unicode::translate_class(name.trim_prefix('^'), self.features)
                    .ok_or(PatternError::UnknownUnicodeClass)?
            }
            _ => return Ok(None),
        };
        *self = lookahead;
        Ok(Some(format!("[{}{members}]", if negated { "^" } else { "" })))
    }

    fn parse_class_name(&mut self) -> Option<&'a str> {
        if self.consume_prefix("{") {
            let name = self.take_while(|c| c != '}');
            return self.consume_prefix("}").then_some(name);
        }
        let start = self.rest;
        self.next_char().map(|letter| &start[..letter.len_utf8()])
    }

    /// Parses a literal or escaped code point.
    fn parse_code_point(&mut self) -> Result<u32, PatternError> {
        let c = self.next_char().ok_or(PatternError::UnclosedClass)?;
        if c != '\\' {
            return Ok(c.into());
        }
        let escaped = self.next_char().ok_or(PatternError::TrailingBackslash)?;
        let digit = |cursor: &Self| cursor.rest.chars().next().and_then(|c| c.to_digit(8));
        match escaped {
            '1'..='9' if escaped > '7' || digit(self).is_none() => Err(PatternError::Backreference),
            '0'..='7' => {
                let mut code = u32::from(escaped) - u32::from('0');
                for _ in 0..2 {
                    let Some(next) = digit(self) else { break };
                    code = code * 8 + next;
                    self.next_char();
                }
                Ok(code)
            }
            'x' => self.parse_hex_escape().ok_or(PatternError::InvalidHexEscape),
            'a' => Ok(0x07),
            'f' => Ok(0x0C),
            'n' => Ok(0x0A),
            'r' => Ok(0x0D),
            't' => Ok(0x09),
            'v' => Ok(0x0B),
            _ if escaped.is_ascii() && !escaped.is_ascii_alphanumeric() => Ok(escaped.into()),
            _ => Err(PatternError::UnknownEscape { character: escaped }),
        }
    }

    fn parse_hex_escape(&mut self) -> Option<u32> {
        if !self.consume_prefix("{") {
            return Some(self.next_char()?.to_digit(16)? * 16 + self.next_char()?.to_digit(16)?);
        }
        let code = u32::from_str_radix(self.take_while(|c| c.is_ascii_hexdigit()), 16).ok()?;
        (self.consume_prefix("}") && code <= char::MAX.into()).then_some(code)
    }
}

/// Escapes `code` so that it is a literal both inside and outside a class.
pub(super) fn escape_code_point(code: u32) -> String {
    match char::from_u32(code) {
        Some(c) if c.is_ascii_alphanumeric() => c.into(),
        Some(_) => format!(r"\x{{{code:X}}}"),
        None => EMPTY_CLASS.into(),
    }
}
