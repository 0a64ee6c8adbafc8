//! Reads and writes YAML 1.1, the version that kubectl uses.

mod key_order;
mod plain_scalar;
#[cfg(feature = "yaml")]
pub(crate) mod read;
mod write;

use crate::diagnostics::violation::Violations;
use crate::input;
use serde::Serialize;
use serde_json::Value;

pub(crate) use write::{format_document, format_inline_scalar};

/// Serializes `crd`, or any other object, as YAML that kubectl parses back unchanged. A list
/// becomes one document for each item.
///
/// Keys have a fixed order, with a node's description and type first. A multi-line string is a
/// block scalar. A string that YAML 1.1 would resolve to another type, such as `On` or `010`, is
/// quoted.
///
/// It does not validate `crd`. It fails only if the value has no JSON form, or exceeds the size or
/// depth limit of a request.
///
/// ```
/// let object = serde_json::json!({"spec": {"mode": "On"}, "kind": "Switch"});
/// assert_eq!(structural_schema_check::to_yaml(&object)?, "kind: Switch\nspec:\n  mode: 'On'\n");
/// # Ok::<(), structural_schema_check::Violations>(())
/// ```
pub fn to_yaml(crd: &(impl Serialize + ?Sized)) -> Result<String, Violations> {
    input::read_document(crd)?.process_value(|value| {
        Ok(match input::to_stored_form(value) {
            Value::Array(documents) => format_stream(&documents),
            document => format_document(&document),
        })
    })
}

/// Formats `documents` as YAML, separated by `---`.
pub(crate) fn format_stream<'a>(documents: impl IntoIterator<Item = &'a Value>) -> String {
    documents.into_iter().map(format_document).collect::<Vec<_>>().join("---\n")
}
