//! Converts the caller's value to JSON as the server would decode it, within size and depth limits
//! that bound all later work.

pub(crate) mod size;
pub(crate) mod stack;

use crate::diagnostics::path::Location;
use crate::diagnostics::violation::{Reason, Violations};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::ser::Formatter;
use serde_json::{Map, Value};
use stack::{RecursionDepth, ensure_stack};
use std::cell::Cell;
use std::io::{self, ErrorKind, Write};
use structural_schema_types::server::MAX_REQUEST_BYTES;

/// The maximum nesting depth of a document. The server allows 10,000, but dropping such a `Value`
/// would overflow a default thread stack.
pub(crate) const MAX_DEPTH: usize = 1000;

/// The nesting depth up to which a document is read without allocating a larger stack.
const TYPICAL_DEPTH: usize = 64;

/// The caller's value as the server decodes it.
pub(crate) struct JsonDocument {
    pub value: Value,
    /// The nesting depth of lists and objects in `value`.
    pub depth: usize,
}

impl JsonDocument {
    /// Runs `callback` on `value` with enough stack to traverse it recursively.
    pub fn process_value<T>(self, callback: impl FnOnce(Value) -> T) -> T {
        ensure_stack(RecursionDepth::Document(self.depth), || callback(self.value))
    }
}

pub(crate) fn read_document(
    document: &(impl Serialize + ?Sized),
) -> Result<JsonDocument, Violations> {
    let depth = Cell::new(0);
    let read_up_to = |limit| {
        ensure_stack(RecursionDepth::Serialization(limit), || {
            let (mut body, formatter) = (
                RequestBody(Vec::with_capacity(1024)),
                DepthLimitingFormatter { current_depth: 0, limit, max_depth: &depth },
            );
            document
                .serialize(&mut serde_json::Serializer::with_formatter(&mut body, formatter))?;
            parse_body(&body.0)
        })
    };
    let mut value = read_up_to(TYPICAL_DEPTH);
    if depth.get() > TYPICAL_DEPTH {
        value = read_up_to(MAX_DEPTH);
    }
    value.map(|value| JsonDocument { value, depth: depth.get() }).map_err(|error| {
        if error.io_error_kind() != Some(ErrorKind::FileTooLarge) {
            return Violations::from_document_error(Reason::BadRequest, error);
        }
        let message = format_args!(
            "the document's JSON exceeds the request size limit of {MAX_REQUEST_BYTES} bytes"
        );
        Violations::from_document_error(Reason::TooLarge, message)
    })
}

fn parse_body(body: &[u8]) -> serde_json::Result<Value> {
    // Validating UTF-8 once for `body` is faster than the parser's validation of each string.
    let mut deserializer =
        serde_json::Deserializer::from_str(str::from_utf8(body).map_err(serde::de::Error::custom)?);
    deserializer.disable_recursion_limit();
    let mut value = Value::deserialize(&mut deserializer)?;
    // Go decodes a number outside the range of an `i64` as a float.
    for_each_number(&mut value, &|number| {
        if number.is_u64() && !number.is_i64() {
            *number = number.as_f64().into();
        }
    });
    Ok(value)
}

/// Returns `value` as Go serializes it, with whole floats converted to integers.
pub(crate) fn to_stored_form(mut value: Value) -> Value {
    normalize_whole_floats(&mut value);
    value
}

/// The in-place form of [`to_stored_form`].
pub(crate) fn normalize_whole_floats(value: &mut Value) {
    for_each_number(value, &|number| {
        let whole_float = number
            .as_f64()
            .filter(|float| number.is_f64() && float.fract() == 0.0 && float.abs() < 1e21);
        if let Some(Ok(integer)) =
            whole_float.map(|whole_float| (whole_float + 0.0).to_string().parse())
        {
            *number = Value::Number(integer);
        }
    });
}

fn for_each_number(value: &mut Value, visit: &impl Fn(&mut Value)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| for_each_number(item, visit)),
        Value::Object(fields) => {
            fields.values_mut().for_each(|field| for_each_number(field, visit))
        }
        Value::Number(_) => visit(value),
        _ => {}
    }
}

/// Removes every null field of `value`, at any depth.
pub(crate) fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}

/// Decodes `value` like one of the server's Go structs, which treat a null field as absent.
pub(crate) fn decode_struct<T: DeserializeOwned>(
    mut value: Value,
    path: impl Location,
) -> Result<T, Violations> {
    drop_nulls(&mut value);
    serde_json::from_value(value).map_err(|error| Violations::from_decode_error(path, error))
}

/// Returns the fields of `value`. Like Go, it decodes null as an empty object.
pub(crate) fn into_fields(
    value: Value,
    path: impl Location,
) -> Result<Map<String, Value>, Violations> {
    match value {
        Value::Object(fields) => Ok(fields),
        Value::Null => Ok(Map::new()),
        _ => Err(Violations::from_decode_error(path, "an object is expected")),
    }
}

/// Returns the length in bytes of `value` as compact JSON.
pub(crate) fn measure_json_size(value: &impl Serialize) -> usize {
    sum_json_chunks(value, <[u8]>::len)
}

/// Returns the sum of `measure_chunk` over the chunks of `value` as compact JSON.
fn sum_json_chunks(value: &impl Serialize, measure_chunk: impl Fn(&[u8]) -> usize) -> usize {
    struct CountingWriter<F>(usize, F);
    impl<F: Fn(&[u8]) -> usize> Write for CountingWriter<F> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += (self.1)(bytes);
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut writer = CountingWriter(0, measure_chunk);
    serde_json::to_writer(&mut writer, value).map_or(usize::MAX, |()| writer.0)
}

/// A buffer that returns an error when it would exceed `MAX_REQUEST_BYTES`.
struct RequestBody(Vec<u8>);

impl Write for RequestBody {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.0.len() + bytes.len() > MAX_REQUEST_BYTES {
            return Err(ErrorKind::FileTooLarge.into());
        }
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes compact JSON, and fails when the nesting depth exceeds `limit`.
struct DepthLimitingFormatter<'a> {
    current_depth: usize,
    limit: usize,
    max_depth: &'a Cell<usize>,
}

impl DepthLimitingFormatter<'_> {
    fn begin_container(
        &mut self,
        writer: &mut (impl Write + ?Sized),
        bracket: &[u8],
    ) -> io::Result<()> {
        self.current_depth += 1;
        self.max_depth.set(self.max_depth.get().max(self.current_depth));
        if self.current_depth > self.limit {
            return Err(io::Error::other(format!(
                "the document nests more than {MAX_DEPTH} lists and objects"
            )));
        }
        writer.write_all(bracket)
    }

    fn end_container(
        &mut self,
        writer: &mut (impl Write + ?Sized),
        bracket: &[u8],
    ) -> io::Result<()> {
        self.current_depth -= 1;
        writer.write_all(bracket)
    }
}

impl Formatter for DepthLimitingFormatter<'_> {
    fn begin_array<W: Write + ?Sized>(&mut self, writer: &mut W) -> io::Result<()> {
        self.begin_container(writer, b"[")
    }

    fn end_array<W: Write + ?Sized>(&mut self, writer: &mut W) -> io::Result<()> {
        self.end_container(writer, b"]")
    }

    fn begin_object<W: Write + ?Sized>(&mut self, writer: &mut W) -> io::Result<()> {
        self.begin_container(writer, b"{")
    }

    fn end_object<W: Write + ?Sized>(&mut self, writer: &mut W) -> io::Result<()> {
        self.end_container(writer, b"}")
    }
}
