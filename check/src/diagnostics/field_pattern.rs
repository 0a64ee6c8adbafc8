//! Field paths with wildcards for list items and map values, such as `spec.rules[*].path`.

use super::path::{FieldPath, Location, PathStep};
use serde_json::Value;
use std::fmt::{self, Display, Formatter};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum PatternSegment {
    Field(String),
    /// Any item of a list.
    Items,
    /// The value of any undeclared key.
    Values,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FieldPattern(pub Vec<PatternSegment>);

impl FieldPattern {
    pub fn from_names(names: &[&str]) -> Self {
        FieldPattern(names.iter().map(|name| PatternSegment::Field(name.to_string())).collect())
    }

    pub fn join(&self, segment: PatternSegment) -> Self {
        FieldPattern(self.0.iter().cloned().chain([segment]).collect())
    }

    pub fn concat(&self, suffix: &FieldPattern) -> Self {
        FieldPattern([&self.0[..], &suffix.0].concat())
    }

    pub fn join_field(&self, name: &str) -> Self {
        self.join(PatternSegment::Field(name.into()))
    }

    /// Returns the values in `document` that match this pattern.
    pub fn select_values<'v>(&self, document: &'v Value) -> Vec<&'v Value> {
        self.0.iter().fold(vec![document], |parents, segment| {
            let select_children = |parent: &'v Value| match (segment, parent) {
                (PatternSegment::Field(name), Value::Object(fields)) => {
                    fields.get(name).into_iter().collect()
                }
                (PatternSegment::Values, Value::Object(fields)) => fields.values().collect(),
                (PatternSegment::Items, Value::Array(items)) => items.iter().collect(),
                _ => Vec::new(),
            };
            parents.into_iter().flat_map(select_children).collect()
        })
    }

    fn select_values_mut<'v>(&self, document: &'v mut Value) -> Vec<&'v mut Value> {
        self.0.iter().fold(vec![document], |parents, segment| {
            let select_children = |parent: &'v mut Value| match (segment, parent) {
                (PatternSegment::Field(name), Value::Object(fields)) => {
                    fields.get_mut(name).into_iter().collect()
                }
                (PatternSegment::Values, Value::Object(fields)) => fields.values_mut().collect(),
                (PatternSegment::Items, Value::Array(items)) => items.iter_mut().collect(),
                _ => Vec::new(),
            };
            parents.into_iter().flat_map(select_children).collect()
        })
    }

    /// Returns `document` with `value` instead of each match.
    pub fn replace_values(&self, document: &Value, value: &Value) -> Value {
        let mut document = document.clone();
        self.select_values_mut(&mut document).into_iter().for_each(|slot| *slot = value.clone());
        document
    }

    /// Removes every match from `document`, if the pattern ends in a named field.
    pub fn remove_field(&self, document: &mut Value) {
        let [parent @ .., PatternSegment::Field(name)] = &self.0[..] else { return };
        for fields in FieldPattern(parent.to_vec())
            .select_values_mut(document)
            .into_iter()
            .filter_map(Value::as_object_mut)
        {
            fields.remove(name);
        }
    }

    /// Sets the matches in `document` to null, inserting the field or a map entry if it is missing.
    pub fn set_null(&self, document: &mut Value) {
        let Some((last, parent)) = self.0.split_last() else { return };
        for parent in FieldPattern(parent.to_vec()).select_values_mut(document) {
            match (last, parent) {
                (PatternSegment::Field(name), Value::Object(fields)) => {
                    _ = fields.insert(name.clone(), Value::Null)
                }
                (PatternSegment::Values, Value::Object(fields)) => {
                    fields.insert(
                        fields.keys().next().map_or("a", String::as_str).into(),
                        Value::Null,
                    );
                }
                (PatternSegment::Items, Value::Array(items)) => {
                    items.iter_mut().take(1).for_each(|item| *item = Value::Null)
                }
                _ => {}
            }
        }
    }

    /// Whether `path` matches this pattern or is a descendant of a match.
    pub fn is_prefix_of(&self, path: &FieldPath) -> bool {
        path.len() >= self.0.len()
            && self.0.iter().zip(path.iter()).all(|pair| match pair {
                (
                    PatternSegment::Field(expected_name),
                    PathStep::Field(name) | PathStep::Key(name),
                ) => expected_name == name,
                (PatternSegment::Values, PathStep::Field(_) | PathStep::Key(_))
                | (PatternSegment::Items, PathStep::Index(_)) => true,
                _ => false,
            })
    }
}

impl From<&FieldPath> for FieldPattern {
    fn from(path: &FieldPath) -> Self {
        let segment = |step: &PathStep| match step {
            PathStep::Field(name) => PatternSegment::Field(name.clone()),
            PathStep::Index(_) => PatternSegment::Items,
            PathStep::Key(_) => PatternSegment::Values,
        };
        FieldPattern(path.iter().map(segment).collect())
    }
}

/// A pattern has no concrete indices or keys, so the path ends before the first wildcard.
impl Location for FieldPattern {
    fn to_field_path(&self) -> FieldPath {
        let name = |segment: &PatternSegment| {
            if let PatternSegment::Field(name) = segment { Some(name.clone()) } else { None }
        };
        self.0.iter().map_while(name).map(PathStep::Field).collect()
    }
}

impl Display for FieldPattern {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(index, segment)| match segment {
            PatternSegment::Field(name) => write!(f, "{}{name}", if index == 0 { "" } else { "." }),
            PatternSegment::Items | PatternSegment::Values => f.write_str("[*]"),
        })
    }
}
