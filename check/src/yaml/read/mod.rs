//! Reads a file in the same steps as kubectl: decode the text, split it into documents, parse each,
//! and flatten lists.

mod build;
mod dialect;
mod error;
mod json;
mod line_separators;
mod node;
mod parse;
mod scalar;
mod split;

pub(crate) use node::YamlNode;
pub(crate) use split::{DocumentSplitter, RawDocument};

use crate::input::stack::{RecursionDepth, ensure_stack};
use node::NodeContent;
use serde_json::Value;
use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};

/// The maximum file size in bytes. It is large enough for the output of `kubectl get -o yaml` on a
/// large cluster.
pub const MAX_FILE_BYTES: usize = 256 << 20;

/// The length in bytes at which a list's `apiVersion` and `kind` are truncated when copied to each
/// item. No valid value is this long.
const MAX_TYPE_FIELD_BYTES: usize = 512;

/// An error from parsing a YAML or JSON file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct YamlError {
    /// The 1-based line of the error.
    pub line: usize,
    /// A description of the error.
    pub message: String,
}

impl YamlError {
    pub(crate) fn new(line: usize, message: impl Display) -> Self {
        YamlError { line, message: message.to_string() }
    }
}

impl Display for YamlError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for YamlError {}

/// Parses the objects in the YAML or JSON `file`, as kubectl would send them to the server.
///
/// Empty documents are skipped, and a `List` is replaced by its items. Scalars are resolved as in
/// YAML 1.1.
///
/// ```
/// let objects = structural_schema_check::from_yaml("---\nenabled: yes\n---\nmode: 0644\n")?;
/// assert_eq!(objects, [serde_json::json!({"enabled": true}), serde_json::json!({"mode": 420})]);
/// # Ok::<(), structural_schema_check::YamlError>(())
/// ```
pub fn from_yaml(file: impl AsRef<[u8]>) -> Result<Vec<Value>, YamlError> {
    let (text, mut objects) = (FileText::decode_file(file.as_ref())?, Vec::new());
    for raw_document in text.split_documents() {
        let raw_document = raw_document?;
        let document = raw_document.parse_document()?;
        objects.extend(document.objects.iter().map(|object| document.to_json(object)));
    }
    Ok(objects)
}

/// The decoded text of a file.
pub(crate) struct FileText<'a> {
    text: Cow<'a, str>,
    /// Whether bytes that are invalid in the file's encoding were replaced by U+FFFD.
    has_invalid_encoding: bool,
}

/// One parsed document of a YAML stream.
#[derive(Default)]
pub(crate) struct YamlDocument<'a> {
    /// The root object, the items of a `List`, or nothing for an empty document.
    pub objects: Vec<YamlNode<'a>>,
    /// The parts of the document that kubectl silently ignores.
    pub warnings: Vec<YamlError>,
    /// The first scalar that contains a replacement character because of invalid encoding.
    pub encoding_error: Option<YamlError>,
    /// The nesting depth of lists and objects.
    depth: usize,
}

impl<'a> FileText<'a> {
    /// Decodes `file` as UTF-8, or as UTF-16 if it has that byte order mark.
    pub fn decode_file(file: &'a [u8]) -> Result<Self, YamlError> {
        if file.len() > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(YamlError::new(
                1,
                format_args!("the file is larger than {limit} MiB; split it"),
            ));
        }
        let (text, _, has_invalid_encoding) = encoding_rs::UTF_8.decode(file);
        Ok(FileText { text, has_invalid_encoding })
    }

    /// Returns the unparsed text of each document.
    pub fn split_documents(&self) -> DocumentSplitter<'_> {
        DocumentSplitter::new(&self.text, self.has_invalid_encoding)
    }
}

impl RawDocument<'_> {
    pub fn parse_document(&self) -> Result<YamlDocument<'_>, YamlError> {
        let mut document =
            if self.is_json { json::parse_json(self) } else { parse::parse_yaml(self) }?;
        if let Some(root) = document.objects.pop().filter(|root| !root.is_null()) {
            self.reject_malformed_manifest(&root)?;
            document.objects = flatten_list(root)?;
        }
        Ok(document)
    }

    /// Rejects a `root` that is not an object but appears to be a manifest. Other such documents
    /// are skipped, since they belong to other tools.
    fn reject_malformed_manifest(&self, root: &YamlNode) -> Result<(), YamlError> {
        let is_manifest =
            |item: &YamlNode| item.get_field("apiVersion").and(item.get_field("kind")).is_some();
        let message = match &root.content {
            NodeContent::List(items) if items.iter().any(is_manifest) => {
                "kubectl does not accept a top-level list of objects; put `---` between them, or \
                 make them the `items` of a `List`"
            }
            NodeContent::String(text) if self.text.contains("apiVersion") => {
                match text.contains('\u{a0}') {
                    true => {
                        "this is text instead of a key, since it has a no-break space (U+00A0); \
                         use a plain space"
                    }
                    false => {
                        "this is text instead of a key; a key needs `: ` after it, and a comment \
                         starts with `#`"
                    }
                }
            }
            _ => return Ok(()),
        };
        Err(YamlError::new(root.line, message))
    }

    /// Whether a scalar in this document may equal `word`. It is much faster than parsing, and may
    /// return false positives.
    pub fn may_contain(&self, word: &str) -> bool {
        // An escape sequence or `!!binary` can encode any word.
        [word, "\\", "binary"].iter().any(|part| self.text.contains(part))
    }
}

impl YamlDocument<'_> {
    /// Fails if kubectl would ignore or corrupt any part of this document.
    pub fn require_lossless_parse(&self) -> Result<(), YamlError> {
        self.encoding_error.iter().chain(&self.warnings).next().cloned().map_or(Ok(()), Err)
    }

    /// Runs `callback` with enough stack to traverse the document's objects.
    pub fn run_with_stack<T>(&self, callback: impl FnOnce() -> T) -> T {
        ensure_stack(RecursionDepth::Document(self.depth), callback)
    }

    pub fn to_json(&self, object: &YamlNode) -> Value {
        self.run_with_stack(|| serde_json::to_value(object).expect("every key is a string"))
    }
}

/// Returns the `items` of `root`, or `root` itself. kubectl treats an object of any kind as a list
/// if it has `items`.
fn flatten_list(root: YamlNode) -> Result<Vec<YamlNode>, YamlError> {
    let kind = root.get_string("kind");
    let Some(items) = root.get_field("items").filter(|_| !kind.is_empty()) else {
        return Ok(vec![root]);
    };
    let create_error = |node: &YamlNode| {
        YamlError::new(
            node.line,
            "kubectl requires `items` to be a list of objects that have no `items`",
        )
    };
    let items =
        items.as_list().or(items.is_null().then_some(&[])).ok_or_else(|| create_error(items))?;
    if let Some(item) = items.iter().find(|item| {
        item.as_object().is_none() || item.get_field("items").and_then(YamlNode::as_list).is_some()
    }) {
        return Err(create_error(item));
    }
    // An item without `apiVersion` and `kind` inherits them from the list, as in a `PodList`.
    let type_fields =
        [("apiVersion", root.get_string("apiVersion")), ("kind", kind.trim_suffix("List"))];
    let completed = items.iter().map(|item| {
        match type_fields.iter().all(|(key, _)| item.get_string(key).is_empty()) {
            true => type_fields.iter().fold(item.clone(), |item, (key, text)| {
                item.with_string_field(key, &text[..text.floor_char_boundary(MAX_TYPE_FIELD_BYTES)])
            }),
            false => item.clone(),
        }
    });
    Ok(completed.collect())
}
