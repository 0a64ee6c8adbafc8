//! Builds one document from parser events, with kubectl's rules for aliases, merge keys and
//! duplicate keys.

use super::error::BuildError;
use super::node::{NodeContent, ObjectField, YamlNode};
use super::scalar::Scalar;
use super::{RawDocument, YamlDocument, YamlError};
use crate::diagnostics::violation::QuotedString;
use crate::input::MAX_DEPTH;
use std::borrow::Cow;
use std::collections::HashMap;

/// The maximum number of values in one document, which limits its memory to about 1 GiB.
const MAX_VALUES: usize = 16_000_000;

/// The maximum number of bytes that aliases may add to one document. It exceeds the request size
/// limit.
const MAX_ALIASED_BYTES: usize = 16 << 20;

/// The maximum number of warnings for one document.
const MAX_WARNINGS: usize = 100;

/// The size of a value with its aliases expanded.
#[derive(Clone, Copy, Default)]
struct ExpandedSize {
    value_count: usize,
    byte_count: usize,
}

/// A complete value that is not yet attached as a key, a field or an item.
#[derive(Clone)]
enum CompletedValue<'a> {
    Scalar(Scalar<'a>),
    Collection { content: NodeContent<'a>, depth: usize },
}

/// A list or an object whose end event has not been received.
struct OpenCollection<'a> {
    line: usize,
    anchor: usize,
    /// The size of the document at the start of this collection.
    start: ExpandedSize,
    /// The nesting depth of the collection's deepest member.
    depth: usize,
    members: CollectionMembers<'a>,
}

enum CollectionMembers<'a> {
    Items(Vec<YamlNode<'a>>),
    Fields { fields: Vec<(ObjectField<'a>, FieldOrigin)>, key: Option<(MappingKey<'a>, usize)> },
}

enum MappingKey<'a> {
    Name(Cow<'a, str>),
    Merge,
}

#[derive(Clone, Copy, PartialEq)]
enum FieldOrigin {
    Explicit,
    Merged,
}

/// Builds a document. An anchor id of 0 means no anchor, and each error refers to
/// [`line`](Self::line).
#[derive(Default)]
pub(super) struct DocumentBuilder<'a> {
    /// The line of the current event.
    pub line: usize,
    pub document: YamlDocument<'a>,
    has_invalid_encoding: bool,
    open_collections: Vec<OpenCollection<'a>>,
    anchors: HashMap<usize, (CompletedValue<'a>, ExpandedSize)>,
    total_size: ExpandedSize,
    aliased_size: ExpandedSize,
}

impl<'a> DocumentBuilder<'a> {
    pub fn new(raw_document: &RawDocument) -> Self {
        DocumentBuilder {
            line: raw_document.first_line,
            has_invalid_encoding: raw_document.has_invalid_encoding,
            ..DocumentBuilder::default()
        }
    }

    /// Whether the document's root value is complete.
    pub fn is_complete(&self) -> bool {
        !self.document.objects.is_empty()
    }

    pub fn add_warning(&mut self, message: String) {
        if self.document.warnings.len() < MAX_WARNINGS {
            self.document.warnings.push(YamlError { line: self.line, message });
        }
    }

    pub fn add_scalar(&mut self, scalar: Scalar<'a>, anchor: usize) -> Result<(), BuildError> {
        if self.has_invalid_encoding && scalar.text.contains(char::REPLACEMENT_CHARACTER) {
            let message = format_args!(
                "the file is not UTF-8, so kubectl reads {}",
                QuotedString(&scalar.text)
            );
            self.document.encoding_error.get_or_insert_with(|| YamlError::new(self.line, message));
        }
        let start =
            self.add_size(ExpandedSize { value_count: 1, byte_count: scalar.text.len() + 1 })?;
        self.attach_value(CompletedValue::Scalar(scalar), anchor, start)
    }

    pub fn begin_list(&mut self, anchor: usize) -> Result<(), BuildError> {
        self.begin_collection(CollectionMembers::Items(Vec::new()), anchor)
    }

    pub fn begin_object(&mut self, anchor: usize) -> Result<(), BuildError> {
        self.begin_collection(CollectionMembers::Fields { fields: Vec::new(), key: None }, anchor)
    }

    /// Adds `added` to the document's size, and returns the previous size.
    fn add_size(&mut self, added: ExpandedSize) -> Result<ExpandedSize, BuildError> {
        let before = self.total_size;
        self.total_size = ExpandedSize {
            value_count: before.value_count + added.value_count,
            byte_count: before.byte_count + added.byte_count,
        };
        if self.total_size.value_count > MAX_VALUES {
            return Err(BuildError::TooManyValues { limit: MAX_VALUES });
        }
        Ok(before)
    }

    fn begin_collection(
        &mut self,
        members: CollectionMembers<'a>,
        anchor: usize,
    ) -> Result<(), BuildError> {
        if self.open_collections.len() == MAX_DEPTH {
            return Err(BuildError::TooDeep);
        }
        let start = self.add_size(ExpandedSize { value_count: 1, byte_count: 2 })?;
        self.open_collections.push(OpenCollection {
            line: self.line,
            anchor,
            start,
            depth: 0,
            members,
        });
        Ok(())
    }

    pub fn end_collection(&mut self) -> Result<(), BuildError> {
        let Some(OpenCollection { line, anchor, start, depth, members }) =
            self.open_collections.pop()
        else {
            return Ok(());
        };
        let content = match members {
            CollectionMembers::Items(items) => NodeContent::List(items.into()),
            CollectionMembers::Fields { fields, .. } => self.build_object(fields),
        };
        self.line = line;
        self.attach_value(CompletedValue::Collection { content, depth: depth + 1 }, anchor, start)
    }

    /// Deduplicates `fields`. The later of two equal keys takes precedence, even if it comes from a
    /// merge.
    fn build_object(&mut self, mut fields: Vec<(ObjectField<'a>, FieldOrigin)>) -> NodeContent<'a> {
        fields.sort_by(|((key, _), _), ((other, _), _)| key.cmp(other));
        fields.dedup_by(|later, previous| {
            let ((key, overridden), origin) = &*previous;
            if *key != later.0.0 {
                return false;
            }
            if *origin == FieldOrigin::Explicit {
                self.line = overridden.line;
                self.add_warning(match later.1 {
                    FieldOrigin::Explicit => {
                        let advice =
                            if key == "apiVersion" { "; is a `---` missing there?" } else { "" };
                        let (key, line) = (QuotedString(key), later.0.1.line);
                        format!(
                            "kubectl ignores this {key}, since line {line} repeats the key{advice}"
                        )
                    }
                    FieldOrigin::Merged => format!(
                        "kubectl ignores this {}, since a later `<<` has the key too; move the \
                         `<<` up",
                        QuotedString(key)
                    ),
                });
            }
            std::mem::swap(later, previous);
            true
        });
        NodeContent::Object(fields.into_iter().map(|(field, _)| field).collect())
    }

    pub fn add_alias(&mut self, anchor: usize) -> Result<(), BuildError> {
        let (value, size) = self.anchors.get(&anchor).cloned().ok_or(BuildError::RecursiveAlias)?;
        self.aliased_size = ExpandedSize {
            value_count: self.aliased_size.value_count + size.value_count,
            byte_count: self.aliased_size.byte_count + size.byte_count,
        };
        let start = self.add_size(size)?;
        // kubectl also rejects a document of over 1,000 values if more than 99% of them come from
        // aliases.
        let is_mostly_aliases = self.total_size.value_count > 1000
            && self.aliased_size.value_count * 100 > self.total_size.value_count * 99;
        if is_mostly_aliases || self.aliased_size.byte_count > MAX_ALIASED_BYTES {
            return Err(BuildError::ExcessiveAliasing);
        }
        let is_merged = matches!(
            self.open_collections.last(),
            Some(OpenCollection {
                members: CollectionMembers::Fields { key: Some((MappingKey::Merge, _)), .. },
                ..
            })
        );
        if is_merged
            && matches!(value, CompletedValue::Collection { content: NodeContent::List(_), .. })
        {
            return Err(BuildError::MergeOfListAlias);
        }
        self.attach_value(value, 0, start)
    }

    /// Attaches `value` to its parent collection, or sets it as the root.
    fn attach_value(
        &mut self,
        value: CompletedValue<'a>,
        anchor: usize,
        start: ExpandedSize,
    ) -> Result<(), BuildError> {
        if anchor != 0 {
            let size = ExpandedSize {
                value_count: self.total_size.value_count - start.value_count,
                byte_count: self.total_size.byte_count - start.byte_count,
            };
            self.anchors.insert(anchor, (value.clone(), size));
        }
        if let Some(OpenCollection {
            members: CollectionMembers::Fields { key: key @ None, .. },
            ..
        }) = self.open_collections.last_mut()
        {
            *key = match value {
                CompletedValue::Scalar(scalar) if scalar.is_merge_key => {
                    Some((MappingKey::Merge, self.line))
                }
                CompletedValue::Scalar(scalar) => {
                    Some((MappingKey::Name(scalar.to_key()?), self.line))
                }
                CompletedValue::Collection { .. } => {
                    return Err(BuildError::CollectionKey);
                }
            };
            return Ok(());
        }
        let (content, depth) = match value {
            CompletedValue::Scalar(scalar) => (scalar.into_value()?, 0),
            CompletedValue::Collection { depth, .. } if depth > MAX_DEPTH => {
                return Err(BuildError::TooDeep);
            }
            CompletedValue::Collection { content, depth } => (content, depth),
        };
        let node = YamlNode { line: self.line, content };
        let Some(parent) = self.open_collections.last_mut() else {
            self.document.depth = depth;
            self.document.objects.push(node);
            return Ok(());
        };
        parent.depth = parent.depth.max(depth);
        match &mut parent.members {
            CollectionMembers::Items(items) => items.push(node),
            CollectionMembers::Fields { fields, key } => match key.take() {
                Some((MappingKey::Name(key), line)) => {
                    fields.push(((key, YamlNode { line, ..node }), FieldOrigin::Explicit))
                }
                // In a list of objects to merge, the first takes precedence.
                _ => {
                    for source in node.as_list().unwrap_or(std::slice::from_ref(&node)).iter().rev()
                    {
                        let merged = source.as_object().ok_or(BuildError::MergeOfNonObject)?;
                        fields.extend(
                            merged.iter().map(|field| (field.clone(), FieldOrigin::Merged)),
                        );
                    }
                }
            },
        }
        Ok(())
    }
}
