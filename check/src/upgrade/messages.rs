//! The messages and the advice for each kind of schema change.

use super::candidate::{CandidateChange, CandidateKind, ChildChange};
use super::cause::{Cause, EditKind, LimitGroup, MergeStrategy};
use super::change::{Change, ChangeKind};
use super::names::hash_text;
use super::position::{NodePair, SchemaPosition};
use crate::diagnostics::field_pattern::PatternSegment;
use crate::diagnostics::violation::ValueSummary;
use crate::solver::SchemaNode;
use crate::solver::formula::ConstraintSource;
use serde::Serialize;
use serde_json::Value;
use std::collections::{BTreeSet, HashSet};
use structural_schema_types::Schema;
use structural_schema_types::server::is_resource_field;

const TIGHTENING_ADVICE: &str = "Accept this if no object has one, or tighten it in a new version.";
const MAX_QUOTED_BYTES: usize = 200;

/// Creates the change of `kind` for `candidate`, without an example.
pub(super) fn create_change(kind: ChangeKind, candidate: &CandidateChange) -> Change {
    let change = Change::new(kind, candidate.to_field_pattern(), "");
    let change = match &candidate.kind {
        CandidateKind::Constraint(source) => {
            attach_constraint_details(change, candidate.position.nodes, *source)
        }
        CandidateKind::Child(segment, child_change) => {
            attach_child_details(change, &candidate.position, segment, *child_change)
        }
    };
    let change = match kind {
        ChangeKind::Unproven if change.cause != Cause::NullDefaulted => {
            change.with_advice("Verify that every existing object stays valid before accepting it.")
        }
        _ => change,
    };
    attribute_to_free_form(change, &candidate.position)
}

/// Sets the cause of `change`, which is at or below `position`, if the old value was free-form.
pub(super) fn attribute_to_free_form(change: Change, position: &SchemaPosition) -> Change {
    match position.find_free_form_root(&change.path) {
        Some(root) => change
            .with_cause(Cause::FreeFormTyped(root))
            .with_advice("Accept this if no object has one, or keep the value free-form."),
        None => change,
    }
}

fn attach_constraint_details(change: Change, nodes: NodePair, source: ConstraintSource) -> Change {
    let (old, new) = (nodes.old.schema, nodes.new.schema);
    match source {
        ConstraintSource::Required(name) => {
            let message = match nodes.old.get_field(name) {
                Some(_) => "the field is now required",
                None => "a new field is required",
            };
            change
                .with_message(message.into())
                .with_cause(Cause::Required)
                .with_advice("Give the field a default, or make it optional.")
                .with_serde_advice("Give the field a default, or make it an `Option`.")
        }
        ConstraintSource::Rule(rule) => {
            let text = &rule.source.rule;
            let state = match old.validations.iter().any(|old| old.rule == *text) {
                true => "now applies to different values",
                false => "is new or changed",
            };
            let advice = match rule.is_transition() {
                true => "Check such updates in the controller, or add the rule in a new version.",
                false => "Exempt old objects with `optionalOldSelf`, or add it in a new version.",
            };
            change
                .with_message(format!("the rule {} {state}", format_code_span(text)))
                .with_subject(format_args!("rule-{}", hash_text(text)))
                .with_cause(Cause::Rule)
                .with_advice(advice)
        }
        _ => {
            let keyword = get_keyword_name(source);
            let change = change
                .with_message(describe_keyword_change(nodes, source))
                .with_advice(TIGHTENING_ADVICE);
            match (keyword, LimitGroup::from_keyword(keyword)) {
                ("type", _) => change
                    .with_cause(Cause::Repeated(keyword))
                    .with_advice("Keep the type, and add a field of the new type.")
                    .with_serde_advice(
                        "Take both types with an untagged enum, or add a field of the new type.",
                    ),
                ("enum", _) if !old.enum_.is_empty() => change
                    .with_cause(Cause::Repeated(keyword))
                    .with_advice("Keep the old values, or remove them in a new version.")
                    .with_serde_advice(
                        "Keep the old values. For a renamed variant, add \
                         `#[serde(alias = \"...\")]`.",
                    ),
                ("x-kubernetes-list-type", _) => {
                    change.with_cause(Cause::Merging(MergeStrategy::from_schema(new)))
                }
                (_, Some(group)) => {
                    let is_added = match group {
                        LimitGroup::Alternatives => old.branches().next().is_none(),
                        _ => format_keyword_value(old, keyword).is_none(),
                    };
                    let edit = if is_added { EditKind::Added } else { EditKind::Changed };
                    change.with_cause(Cause::Limit(group, edit))
                }
                _ => change.with_cause(Cause::Repeated(keyword)),
            }
        }
    }
}

fn attach_child_details(
    change: Change,
    parent: &SchemaPosition,
    segment: &PatternSegment,
    child_change: ChildChange,
) -> Change {
    let NodePair { old, new } = parent.nodes;
    let format_default = |node: SchemaNode| {
        let default = node.get_child(segment)?.schema.default.as_ref()?;
        Some(format_code_span(&default.to_string()))
    };
    let describe = |message: &str, advice: &str| {
        change.clone().with_message(message.into()).with_advice(advice)
    };
    match (child_change, segment) {
        (ChildChange::Pruned, PatternSegment::Field(name))
            if is_former_resource_field(parent.nodes, name) =>
        {
            describe("the object is no longer an embedded resource", "Keep it embedded.")
                .with_path(parent.to_path())
        }
        (ChildChange::Pruned, PatternSegment::Field(name)) => {
            match find_renamed_field(parent.nodes, name) {
                Some(new_name) => describe(
                    "the field is gone",
                    &format!("If it was renamed to `{new_name}`, keep both until a new version."),
                )
                .with_serde_advice(format_args!(
                    "If it was renamed, add `#[serde(alias = {name:?})]` to `{new_name}`."
                )),
                None => describe(
                    "the field is gone",
                    "Keep the field and ignore it, or remove it in a new version.",
                ),
            }
        }
        (ChildChange::Pruned, _) => describe(
            "undeclared keys are no longer kept",
            "Keep preserving them, or drop them in a new version.",
        )
        .with_serde_advice("Keep them in a flattened map, or drop them in a new version."),
        (ChildChange::NullNotStored, _) => {
            let is_nullable = new.get_child(segment).is_some_and(|new| new.schema.nullable);
            match format_default(new).filter(|_| !is_nullable) {
                Some(default) => describe(
                    &format!("null is now replaced by the default {default}"),
                    "Accept this if null already meant the default, or keep the field nullable.",
                )
                .with_cause(Cause::NullDefaulted),
                None => describe(
                    "null is no longer stored",
                    "Accept this if no manifest has a null, or keep the field nullable.",
                )
                .with_serde_advice(
                    "An `Option` reads both as `None`. To accept null, add \
                     `#[structural(nullable)]` to the spec.",
                )
                .with_cause(Cause::NullNotStored),
            }
        }
        (ChildChange::NullRejected, _) => {
            describe("null was dropped, and now fails the `enum`", "Move the `enum` under `anyOf`.")
                .with_cause(Cause::Repeated("nullable"))
        }
        (ChildChange::DefaultChanged, _) => describe(
            &describe_difference("the default", format_default(old), format_default(new)),
            "Accept this if the controller assumed the same value, or keep the old default.",
        )
        .with_cause(Cause::Default(EditKind::from_values(
            format_default(old),
            format_default(new),
        ))),
        (ChildChange::InvalidDefault, _) => describe(
            "the new field's default violates its schema",
            "Give the field a default that is valid, also with the defaults of its own fields.",
        ),
    }
}

/// Creates the change for the nodes at `position`, if server-side apply merges them differently.
pub(super) fn create_merging_change(position: &SchemaPosition) -> Option<Change> {
    let NodePair { old, new } = position.nodes;
    let [old_text, new_text] = [old, new].map(|node| describe_merge_strategy(node.schema));
    (old_text != new_text).then(|| {
        let message = format_args!("{old_text} becomes {new_text}");
        let change = Change::new(ChangeKind::Merging, position.to_path(), message)
            .with_cause(Cause::Merging(MergeStrategy::from_schema(new.schema)))
            .with_advice("Accept this if one manager sets the value, or keep the old strategy.");
        attribute_to_free_form(change, position)
    })
}

fn describe_merge_strategy(schema: &Schema) -> String {
    match MergeStrategy::from_schema(schema) {
        MergeStrategy::KeyedList => {
            let keys: BTreeSet<_> =
                schema.list_map_keys.iter().map(|key| format!("`{key}`")).collect();
            format!("a list keyed by {}", Vec::from_iter(keys).join(" and "))
        }
        MergeStrategy::Set => "a set".into(),
        MergeStrategy::AtomicList => "an atomic list".into(),
        MergeStrategy::AtomicObject => "an atomic object".into(),
        MergeStrategy::GranularObject => "a granular object".into(),
    }
}

fn is_former_resource_field(parent: NodePair, name: &str) -> bool {
    parent.old.is_resource() && is_resource_field(name)
}

/// Returns the added field that is most similar to the removed field `name`.
fn find_renamed_field<'s>(parent: NodePair<'s>, name: &str) -> Option<&'s str> {
    let (old, new) = (&parent.old.schema.properties, &parent.new.schema.properties);
    let removed_field = old.get(name)?;
    let candidates = new
        .iter()
        .filter(|(other, field)| !old.contains_key(*other) && field.type_ == removed_field.type_);
    let truncate = |name: &str| name.chars().take(64).collect::<String>();
    let closest = candidates.take(100).min_by_key(|(other, field)| {
        (*field != removed_field, strsim::osa_distance(&truncate(name), &truncate(other)))
    });
    closest.map(|(other, _)| other.as_str())
}

pub(super) fn describe_new_child(segment: &PatternSegment) -> &'static str {
    if *segment == PatternSegment::Values {
        "undeclared keys are now kept"
    } else {
        "the field is new"
    }
}

/// Creates the change for the old constraint `source`, which the new node does not have.
pub(super) fn create_loosened_change(
    position: &SchemaPosition,
    source: ConstraintSource,
) -> Change {
    let (field, message) = match source {
        ConstraintSource::Required(name) => {
            (position.to_path().join_field(name), "the field is no longer required".into())
        }
        ConstraintSource::Rule(rule) => (
            position.to_path(),
            format!("the rule {} is gone or changed", format_code_span(&rule.source.rule)),
        ),
        _ => (position.to_path(), describe_keyword_change(position.nodes, source)),
    };
    Change::new(ChangeKind::Loosened, field, message)
}

/// Describes the keyword `source`, which was added to the branch `schema` of `junctor`.
pub(super) fn describe_branch_keyword(
    junctor: ConstraintSource,
    schema: &Schema,
    source: ConstraintSource,
) -> String {
    let description = match source {
        ConstraintSource::Required(_) => "requires the field".into(),
        _ => {
            format!(
                "has `{}` {}",
                get_keyword_name(source),
                format_keyword_value(schema, get_keyword_name(source)).unwrap_or_default()
            )
        }
    };
    format!("a variant in `{}` now {}", get_keyword_name(junctor), description.trim_end())
}

fn describe_keyword_change(NodePair { old, new }: NodePair, source: ConstraintSource) -> String {
    let (old, new, name) = (old.schema, new.schema, get_keyword_name(source));
    let list_missing = |members: &[Value], other: &[Value]| {
        let other: HashSet<_> = other.iter().collect();
        format_members(members.iter().filter(|member| !other.contains(member)))
    };
    match name {
        "enum" if !old.enum_.is_empty() && !new.enum_.is_empty() => {
            match (list_missing(&old.enum_, &new.enum_), list_missing(&new.enum_, &old.enum_)) {
                (removed, added) if removed.is_empty() => format!("the `enum` gains {added}"),
                (removed, _) => format!("the `enum` loses {removed}"),
            }
        }
        "not" => describe_difference(
            "`not`",
            format_keyword_value(old, name),
            format_keyword_value(new, name),
        ),
        "allOf" | "anyOf" | "oneOf" => format!("the alternatives in `{name}` differ"),
        _ => describe_difference(
            &format!("`{name}`"),
            format_keyword_value(old, name),
            format_keyword_value(new, name),
        ),
    }
}

pub(super) fn get_keyword_name(source: ConstraintSource) -> &'static str {
    match source {
        ConstraintSource::Keyword(name) => name,
        ConstraintSource::Branch(_) => "allOf",
        ConstraintSource::Required(_) => "required",
        ConstraintSource::Rule(_) => "x-kubernetes-validations",
    }
}

/// Formats the value of `keyword` in `schema`.
fn format_keyword_value(schema: &Schema, keyword: &str) -> Option<String> {
    let number = |number: Option<i64>| number.map(|number| number.to_string());
    let bound = |bound: Option<f64>, is_exclusive| {
        Some(format!("{}{}", bound?, if is_exclusive { " (exclusive)" } else { "" }))
    };
    match keyword {
        "type" if schema.int_or_string => Some("integer or string".into()),
        "type" => schema.type_.map(|type_| type_.name().into()),
        "enum" => Some(format_members(schema.enum_.iter())).filter(|members| !members.is_empty()),
        "format" => schema.format.as_deref().map(format_code_span),
        "pattern" => schema.pattern.as_deref().map(format_code_span),
        "minimum" => bound(schema.minimum, schema.exclusive_minimum),
        "maximum" => bound(schema.maximum, schema.exclusive_maximum),
        "multipleOf" => bound(schema.multiple_of, false),
        "minLength" => number(schema.min_length),
        "maxLength" => number(schema.max_length),
        "minItems" => number(schema.min_items),
        "maxItems" => number(schema.max_items),
        "minProperties" => number(schema.min_properties),
        "maxProperties" => number(schema.max_properties),
        "x-kubernetes-list-type" if !schema.list_map_keys.is_empty() => {
            Some(format!("map, unique in `{}`", schema.list_map_keys.join("` and `")))
        }
        "x-kubernetes-list-type" => schema.list_type.map(|list_type| list_type.name().into()),
        "x-kubernetes-embedded-resource" => schema.embedded_resource.then(|| "true".into()),
        "additionalProperties" => schema.additional_properties.as_ref().and_then(format_as_json),
        "not" => schema.not.as_ref().and_then(format_as_json),
        _ => None,
    }
}

fn format_as_json(value: &impl Serialize) -> Option<String> {
    serde_json::to_string(value).ok().map(|json| format_code_span(&json))
}

fn describe_difference(subject: &str, old: Option<String>, new: Option<String>) -> String {
    match (old, new) {
        (Some(old), Some(new)) if old != new => format!("{subject} changes from {old} to {new}"),
        (Some(equal_value), Some(_)) => {
            format!("{subject}, still {equal_value}, now applies to different values")
        }
        (None, Some(new)) => format!("{subject} is new: {new}"),
        (Some(old), None) => format!("{subject} is gone: it was {old}"),
        (None, None) => format!("{subject} differs"),
    }
}

fn format_members<'v>(members: impl Iterator<Item = &'v Value>) -> String {
    let formatted = members.enumerate().take(9).map(|(index, member)| {
        if index < 8 { ValueSummary(member).to_string() } else { "...".into() }
    });
    formatted.collect::<Vec<_>>().join(", ")
}

fn format_code_span(text: &str) -> String {
    let line = text.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    let truncate = line[..line.floor_char_boundary(MAX_QUOTED_BYTES)].trim();
    format!("`{truncate}{}`", if line.len() > MAX_QUOTED_BYTES { "..." } else { "" })
}
