//! The kind of edit behind a change. A report prints each cause once, and one name accepts it.

use crate::diagnostics::field_pattern::FieldPattern;
use structural_schema_types::{ListType, MapType, Schema, Type};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Cause {
    /// The change is a cause by itself. It only groups with the same change in other versions.
    Individual,
    /// The free-form value at this path now has a schema.
    FreeFormTyped(FieldPattern),
    NullNotStored,
    NullDefaulted,
    Required,
    Limit(LimitGroup, EditKind),
    Default(EditKind),
    Merging(MergeStrategy),
    /// A new rule. It groups with the changes that have the same subject, a hash of the rule.
    Rule,
    /// An edit of this keyword. It groups with the changes that have the same message.
    Repeated(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum EditKind {
    Added,
    Changed,
    Removed,
}

/// A group of keywords that limit the same property of a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LimitGroup {
    Bounds,
    Lengths,
    Sizes,
    Patterns,
    Formats,
    Enums,
    Alternatives,
}

/// The server-side apply strategy of a list or an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum MergeStrategy {
    KeyedList,
    Set,
    AtomicList,
    AtomicObject,
    GranularObject,
}

impl Cause {
    /// Returns the identifier and the title of this cause, or `None` if they depend on the
    /// individual change.
    pub fn describe_general(&self) -> Option<(String, String)> {
        let (identifier, title) = match self {
            Cause::Individual | Cause::Rule | Cause::Repeated(_) => return None,
            Cause::FreeFormTyped(_) => ("free-form", "a free-form value now has a schema"),
            Cause::NullNotStored => ("not-nullable", "fields are no longer nullable"),
            Cause::NullDefaulted => ("null-defaulted", "null is now replaced by a default"),
            Cause::Required => ("required", "fields are now required"),
            Cause::Merging(strategy) => strategy.describe_adoption(),
            Cause::Default(edit) => return Some(edit.describe_edit("fields", "defaults")),
            Cause::Limit(group, edit) => {
                let (values, limits) = group.get_nouns();
                return Some(edit.describe_edit(values, limits));
            }
        };
        Some((identifier.into(), title.into()))
    }
}

impl EditKind {
    /// Returns the edit from `old` to `new`, which differ.
    pub fn from_values<T>(old: Option<T>, new: Option<T>) -> Self {
        match (old, new) {
            (None, _) => EditKind::Added,
            (_, None) => EditKind::Removed,
            _ => EditKind::Changed,
        }
    }

    fn describe_edit(self, values: &str, limits: &str) -> (String, String) {
        let (adjective, verb) = match self {
            EditKind::Added => ("new", "have new"),
            EditKind::Changed => ("changed", "have different"),
            EditKind::Removed => ("removed", "lost their"),
        };
        (format!("{adjective}-{}", limits.replace(' ', "-")), format!("{values} {verb} {limits}"))
    }
}

impl LimitGroup {
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        Some(match keyword {
            "minimum" | "maximum" | "multipleOf" => LimitGroup::Bounds,
            "minLength" | "maxLength" => LimitGroup::Lengths,
            "minItems" | "maxItems" | "minProperties" | "maxProperties" => LimitGroup::Sizes,
            "pattern" => LimitGroup::Patterns,
            "format" => LimitGroup::Formats,
            "enum" => LimitGroup::Enums,
            "allOf" | "anyOf" | "oneOf" | "not" => LimitGroup::Alternatives,
            _ => return None,
        })
    }

    /// Returns the nouns for the limited values and for the limits.
    fn get_nouns(self) -> (&'static str, &'static str) {
        match self {
            LimitGroup::Bounds => ("numbers", "bounds"),
            LimitGroup::Lengths => ("strings", "length limits"),
            LimitGroup::Sizes => ("lists or maps", "size limits"),
            LimitGroup::Patterns => ("strings", "patterns"),
            LimitGroup::Formats => ("values", "formats"),
            LimitGroup::Enums => ("values", "enums"),
            LimitGroup::Alternatives => ("values", "alternatives"),
        }
    }
}

impl MergeStrategy {
    pub fn from_schema(schema: &Schema) -> Self {
        match (schema.type_, schema.list_type, schema.map_type) {
            (Some(Type::Array), Some(ListType::Map), _) => MergeStrategy::KeyedList,
            (Some(Type::Array), Some(ListType::Set), _) => MergeStrategy::Set,
            (Some(Type::Array), ..) => MergeStrategy::AtomicList,
            (Some(Type::Object), _, Some(MapType::Atomic)) => MergeStrategy::AtomicObject,
            _ => MergeStrategy::GranularObject,
        }
    }

    fn describe_adoption(self) -> (&'static str, &'static str) {
        match self {
            MergeStrategy::KeyedList => ("keyed-lists", "lists have new keys"),
            MergeStrategy::Set => ("sets", "lists are now sets"),
            MergeStrategy::AtomicList => ("atomic-lists", "lists are now atomic"),
            MergeStrategy::AtomicObject => ("atomic-objects", "objects are now atomic"),
            MergeStrategy::GranularObject => ("granular-objects", "objects are now granular"),
        }
    }
}
