//! A JSON value annotated with source lines.

use crate::diagnostics::path::{FieldPath, PathStep};
use serde::{Serialize, Serializer};
use serde_json::Number;
use std::borrow::Cow;
use std::rc::Rc;

/// A value with its line. Lists and objects are reference-counted, so that an alias needs no copy.
#[derive(Clone)]
pub(crate) struct YamlNode<'a> {
    /// The 1-based line of the value, or of its key if it is a field.
    pub line: usize,
    pub(super) content: NodeContent<'a>,
}

#[derive(Clone)]
pub(super) enum NodeContent<'a> {
    Null,
    Bool(bool),
    Number(Number),
    String(Cow<'a, str>),
    List(Rc<[YamlNode<'a>]>),
    /// The fields, sorted by key and without duplicates.
    Object(Rc<[ObjectField<'a>]>),
}

pub(super) type ObjectField<'a> = (Cow<'a, str>, YamlNode<'a>);

impl<'a> YamlNode<'a> {
    pub fn is_null(&self) -> bool {
        matches!(self.content, NodeContent::Null)
    }

    pub fn is_boolean_or_number(&self) -> bool {
        matches!(self.content, NodeContent::Bool(_) | NodeContent::Number(_))
    }

    pub fn as_list(&self) -> Option<&[YamlNode<'a>]> {
        if let NodeContent::List(items) = &self.content { Some(items) } else { None }
    }

    pub(super) fn as_object(&self) -> Option<&[ObjectField<'a>]> {
        if let NodeContent::Object(fields) = &self.content { Some(fields) } else { None }
    }

    pub fn get_field(&self, key: &str) -> Option<&YamlNode<'a>> {
        let fields = self.as_object()?;
        fields.binary_search_by(|(other, _)| (**other).cmp(key)).ok().map(|index| &fields[index].1)
    }

    /// Returns the value at `path`. If there is none, returns its deepest existing ancestor as
    /// `Err`.
    pub fn resolve_path(&self, path: &FieldPath) -> Result<&YamlNode<'a>, &YamlNode<'a>> {
        path.iter().try_fold(self, |parent, step| match step {
            PathStep::Field(key) | PathStep::Key(key) => parent.get_field(key).ok_or(parent),
            PathStep::Index(index) => {
                parent.as_list().and_then(|items| items.get(*index)).ok_or(parent)
            }
        })
    }

    /// Returns the string field `key`. As in Go, it is empty if absent.
    pub fn get_string(&self, key: &str) -> &str {
        if let Some(YamlNode { content: NodeContent::String(text), .. }) = self.get_field(key) {
            text
        } else {
            ""
        }
    }

    /// Whether an object at any depth has a field that is null.
    pub fn has_null_field(&self) -> bool {
        match &self.content {
            NodeContent::List(items) => items.iter().any(YamlNode::has_null_field),
            NodeContent::Object(fields) => {
                fields.iter().any(|(_, field)| field.is_null() || field.has_null_field())
            }
            _ => false,
        }
    }

    /// Returns a copy without the null fields at any depth. It keeps the null items of lists.
    pub fn remove_null_fields(&self) -> Self {
        let content = match &self.content {
            NodeContent::List(items) => {
                NodeContent::List(items.iter().map(YamlNode::remove_null_fields).collect())
            }
            NodeContent::Object(fields) => NodeContent::Object(
                (fields.iter().filter(|(_, field)| !field.is_null()))
                    .map(|(key, field)| (key.clone(), field.remove_null_fields()))
                    .collect(),
            ),
            scalar => scalar.clone(),
        };
        YamlNode { line: self.line, content }
    }

    /// Returns this object with the field `key` set to the string `text`.
    pub(super) fn with_string_field(self, key: &'a str, text: &str) -> Self {
        let Some(fields) = self.as_object() else { return self };
        let mut fields: Vec<_> = fields.iter().filter(|(other, _)| other != key).cloned().collect();
        let field =
            YamlNode { line: self.line, content: NodeContent::String(text.to_owned().into()) };
        fields.insert(fields.partition_point(|(other, _)| **other < *key), (key.into(), field));
        YamlNode { line: self.line, content: NodeContent::Object(fields.into()) }
    }
}

impl Serialize for YamlNode<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.content {
            NodeContent::Null => serializer.serialize_unit(),
            NodeContent::Bool(flag) => serializer.serialize_bool(*flag),
            NodeContent::Number(number) => number.serialize(serializer),
            NodeContent::String(text) => serializer.serialize_str(text),
            NodeContent::List(items) => serializer.collect_seq(items.iter()),
            NodeContent::Object(fields) => {
                serializer.collect_map(fields.iter().map(|(key, field)| (key, field)))
            }
        }
    }
}
