//! Enforces etcd's size limit, and finds the largest subtrees of a document that exceeds it.

use super::sum_json_chunks;
use crate::diagnostics::path::{LazyPath, PathSegment};
use crate::diagnostics::violation::{Reason, Violations};
use serde_json::Value;
use std::cmp::Reverse;
use std::fmt::{self, Display, Formatter};

/// etcd's default limit of 1.5 MiB, minus 2 KiB for the key, the status and the metadata that the
/// server adds.
const MAX_STORED_BYTES: usize = (3 << 19) - 2048;

pub(crate) fn check_storage_size(document: &Value) -> Result<(), Violations> {
    if estimate_max_size(document) <= MAX_STORED_BYTES {
        return Ok(());
    }
    let size = measure_stored_size(document);
    if size <= MAX_STORED_BYTES {
        return Ok(());
    }
    let message = format_args!(
        "{size} bytes exceed etcd's limit of {MAX_STORED_BYTES}; the largest fields:{}",
        LargestFields::find_in(document, size)
    );
    Err(Violations::from_document_error(Reason::TooLarge, message))
}

/// The largest subtrees of a document, each with its size in bytes and its path. It displays one
/// per line, each after a line break.
#[derive(Debug)]
pub(crate) struct LargestFields(Vec<(usize, String)>);

impl LargestFields {
    /// Finds at most five innermost subtrees of `document` whose size is at least a tenth of
    /// `total_size` bytes.
    pub fn find_in(document: &Value, total_size: usize) -> Self {
        let mut subtrees = Vec::new();
        find_largest_subtrees(document, &LazyPath::ROOT, total_size / 10, &mut subtrees);
        subtrees.sort_by_key(|(size, _)| Reverse(*size));
        subtrees.truncate(5);
        LargestFields(subtrees)
    }
}

impl Display for LargestFields {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(size, path)| write!(f, "\n{size} bytes in {path}"))
    }
}

/// Returns a fast upper bound on the JSON size of `value`, by assuming that every character is
/// escaped.
fn estimate_max_size(value: &Value) -> usize {
    const LONGEST_ESCAPE: usize = r"\u003c".len();
    const LONGEST_NUMBER: usize = "-2.2250738585072014e-308".len();
    let text_bound = |text: &str| 2 + LONGEST_ESCAPE * text.len();
    match value {
        Value::String(text) => text_bound(text),
        Value::Array(items) => {
            2 + items.iter().map(|item| estimate_max_size(item) + 1).sum::<usize>()
        }
        Value::Object(fields) => {
            2 + fields
                .iter()
                .map(|(key, field)| text_bound(key) + estimate_max_size(field) + 2)
                .sum::<usize>()
        }
        _ => LONGEST_NUMBER,
    }
}

/// Returns the size of `value` as Go serializes it, with `<`, `>`, `&`, U+2028 and U+2029 escaped
/// as `\u003c` and so on.
pub(crate) fn measure_stored_size(value: &Value) -> usize {
    // serde_json ends a chunk only at an ASCII character, so none splits a code point.
    sum_json_chunks(value, |bytes| {
        let markup_count = bytes.iter().filter(|byte| matches!(byte, b'<' | b'>' | b'&')).count();
        let separator_count =
            bytes.windows(3).filter(|bytes| matches!(bytes, [0xe2, 0x80, 0xa8 | 0xa9])).count();
        bytes.len() + 5 * markup_count + 3 * separator_count
    })
}

/// Appends the innermost subtrees of at least `threshold` bytes to `subtrees`, and returns the size
/// of `value`.
fn find_largest_subtrees(
    value: &Value,
    path: &LazyPath,
    threshold: usize,
    subtrees: &mut Vec<(usize, String)>,
) -> usize {
    let initial_count = subtrees.len();
    let mut measure_child = |segment: PathSegment, child| {
        find_largest_subtrees(child, &path.join(segment), threshold, subtrees) + 1
    };
    let size = match value {
        Value::Array(items) => {
            1 + items
                .iter()
                .enumerate()
                .map(|(index, item)| measure_child(PathSegment::Index(index), item))
                .sum::<usize>()
        }
        Value::Object(fields) => {
            1 + fields
                .iter()
                .map(|(key, field)| key.len() + 3 + measure_child(PathSegment::Field(key), field))
                .sum::<usize>()
        }
        scalar => measure_stored_size(scalar),
    };
    if size >= threshold && subtrees.len() == initial_count {
        subtrees.push((size, if path.is_root() { "the root".into() } else { path.to_string() }));
    }
    size
}
