//! Measures the annotations that a client-side `kubectl apply` sends.

use crate::input::size::{LargestFields, measure_stored_size};
use crate::input::{measure_json_size, to_stored_form};
use serde::Serialize;
use serde_json::{Map, Value};
use std::fmt::{self, Display, Formatter};
use structural_schema_types::server::MAX_ANNOTATION_BYTES;

/// The annotation in which kubectl stores the JSON of the applied object.
const LAST_APPLIED_KEY: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// An object that the server rejects in a client-side apply, because its annotations are too large.
#[derive(Debug)]
pub(crate) struct OversizedApply {
    /// The total size in bytes of the annotations' keys and values, including kubectl's copy of the
    /// object.
    annotation_bytes: usize,
    largest_fields: LargestFields,
}

/// Whether [`find_oversized_apply`] may report `object`. It does not allocate.
pub(super) fn may_be_oversized(object: &impl Serialize) -> bool {
    // Go's escapes expand one byte to at most six, and each existing annotation also counts outside
    // kubectl's copy.
    measure_json_size(object) > (MAX_ANNOTATION_BYTES - 2 * LAST_APPLIED_KEY.len()) / 7
}

/// Returns the size and the largest fields of `object`, if it is too large for a client-side apply.
///
/// The size excludes the namespace that kubectl adds to a namespaced object without one.
pub(crate) fn find_oversized_apply(object: &Value) -> Option<OversizedApply> {
    if !may_be_oversized(object) {
        return None;
    }
    let mut copy = to_stored_form(object.clone());
    let metadata = copy.get_mut("metadata")?.as_object_mut()?;
    let mut annotations = match metadata.remove("annotations") {
        Some(Value::Object(annotations)) => annotations,
        _ => Map::new(),
    };
    annotations.remove(LAST_APPLIED_KEY);
    let other_bytes: usize =
        annotations.iter().map(|(key, value)| key.len() + value.as_str().map_or(0, str::len)).sum();
    // kubectl writes `annotations` even if it is empty, and ends the JSON with a line feed.
    metadata.insert("annotations".into(), annotations.into());
    let copy_bytes = measure_stored_size(&copy) + "\n".len();
    let annotation_bytes = other_bytes + LAST_APPLIED_KEY.len() + copy_bytes;
    (annotation_bytes > MAX_ANNOTATION_BYTES).then(|| OversizedApply {
        annotation_bytes,
        largest_fields: LargestFields::find_in(&copy, copy_bytes),
    })
}

impl Display for OversizedApply {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "too large for a client-side `kubectl apply`, which copies it into an annotation: the \
             annotations would have {} bytes, and the limit is {MAX_ANNOTATION_BYTES}. Use \
             `kubectl apply --server-side` or `kubectl create`, or reduce the largest fields, for \
             example by omitting descriptions:{}",
            self.annotation_bytes, self.largest_fields
        )
    }
}
