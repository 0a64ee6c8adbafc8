//! Parses a JSON document. kubectl uses a JSON parser for it, which differs from YAML in escapes
//! and long keys.

use super::build::DocumentBuilder;
use super::error::BuildError;
use super::scalar::Scalar;
use super::{RawDocument, YamlDocument, YamlError};
use crate::input::stack::{RecursionDepth, ensure_stack};
use crate::yaml::plain_scalar::ScalarType;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use std::cell::Cell;
use std::fmt::{self, Formatter};
use std::io::{self, Read};

pub(super) fn parse_json<'a>(raw_document: &RawDocument) -> Result<YamlDocument<'a>, YamlError> {
    let (mut builder, line) =
        (DocumentBuilder::new(raw_document), Cell::new(raw_document.first_line));
    let reader =
        LineCounter { rest: raw_document.text.as_bytes(), line: &line, is_after_break: false };
    let mut deserializer = serde_json::Deserializer::from_reader(reader);
    deserializer.disable_recursion_limit();
    EventVisitor { builder: &mut builder, line: &line }
        .deserialize(&mut deserializer)
        .map_err(|error| convert_json_error(&error, raw_document.first_line))?;
    Ok(builder.document)
}

/// Converts `error` to a [`YamlError`]. `first_line` is the line at which serde_json's input began.
pub(super) fn convert_json_error(error: &serde_json::Error, first_line: usize) -> YamlError {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    // In column 0, serde_json has only peeked at the line break.
    let line = first_line + error.line().saturating_sub(if error.column() == 0 { 2 } else { 1 });
    YamlError::new(
        line,
        format_args!("{}{cause}", if error.is_data() { "" } else { "invalid JSON: " }),
    )
}

/// Tracks the line of the last byte read. serde_json exposes no positions but reads byte by byte,
/// so this is the line of the last token.
struct LineCounter<'a> {
    rest: &'a [u8],
    line: &'a Cell<usize>,
    is_after_break: bool,
}

impl Read for LineCounter<'_> {
    #[inline]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (Some(slot), Some((byte, rest))) = (buffer.first_mut(), self.rest.split_first()) else {
            return Ok(0);
        };
        self.line.set(self.line.get() + usize::from(self.is_after_break));
        (*slot, self.rest, self.is_after_break) = (*byte, rest, *byte == b'\n');
        Ok(1)
    }
}

/// Forwards one JSON value to `builder` as events.
struct EventVisitor<'b, 'a> {
    builder: &'b mut DocumentBuilder<'a>,
    line: &'b Cell<usize>,
}

impl<'a> EventVisitor<'_, 'a> {
    fn create_child_visitor(&mut self) -> EventVisitor<'_, 'a> {
        EventVisitor { builder: self.builder, line: self.line }
    }

    fn emit_event<E: Error>(
        &mut self,
        event: impl FnOnce(&mut DocumentBuilder<'a>) -> Result<(), BuildError>,
    ) -> Result<(), E> {
        self.builder.line = self.line.get();
        event(self.builder).map_err(E::custom)
    }

    fn emit_scalar<E: Error>(mut self, scalar_type: ScalarType, text: &str) -> Result<(), E> {
        self.emit_event(|builder| builder.add_scalar(Scalar::from_json(scalar_type, text), 0))
    }
}

impl<'de> DeserializeSeed<'de> for EventVisitor<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        ensure_stack(RecursionDepth::Document(1), || deserializer.deserialize_any(self))
    }
}

impl<'de> Visitor<'de> for EventVisitor<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        self.emit_scalar(ScalarType::Null, "")
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<(), E> {
        self.emit_scalar(ScalarType::Bool(flag), "")
    }

    fn visit_i64<E: Error>(self, integer: i64) -> Result<(), E> {
        self.emit_scalar(ScalarType::Integer(integer.into()), "")
    }

    fn visit_u64<E: Error>(self, integer: u64) -> Result<(), E> {
        self.emit_scalar(ScalarType::Integer(integer.into()), "")
    }

    fn visit_f64<E: Error>(self, float: f64) -> Result<(), E> {
        self.emit_scalar(ScalarType::Float(float), "")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        self.emit_scalar(ScalarType::String, text)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        self.emit_event(|builder| builder.begin_list(0))?;
        while items.next_element_seed(self.create_child_visitor())?.is_some() {}
        self.emit_event(DocumentBuilder::end_collection)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<(), A::Error> {
        self.emit_event(|builder| builder.begin_object(0))?;
        while fields.next_key_seed(self.create_child_visitor())?.is_some() {
            fields.next_value_seed(self.create_child_visitor())?;
        }
        self.emit_event(DocumentBuilder::end_collection)
    }
}
