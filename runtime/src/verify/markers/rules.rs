//! Checks the markers that become CEL rules.

use super::immutable;
use super::target::MarkerTarget;
use crate::analysis::json_members::{MemberIter, is_key_always_declared, may_catch_all_contain};
use crate::analysis::traversal::compute_summary;
use crate::schema::Reason;
use crate::shape::summary::node_flags;
use crate::shape::*;
use crate::verify::error::message::{CheckResult, format_decimal};
use crate::verify::paths::field_path;
use crate::verify::rules::check_expression;
use crate::{cel, const_str};

/// The maximum number of names in a presence rule, whose depth is linear and whose length is
/// quadratic in that number.
const MAX_ONE_OF: usize = 64;

/// Rejects `marker` if `target` is any JSON, or if it or its elements have several JSON types. The
/// API server rejects a rule on a value whose schema has no `type`.
const fn check_visible_to_cel(marker: &Marker, target: &MarkerTarget) -> CheckResult {
    let key = marker.get_key();
    if matches!(target.unwrapped.body, Shape::Any) && target.summary.has_flag(node_flags::ANY_JSON)
    {
        bail!(
            "`{key}` is not allowed on {here}, which may be any JSON: CEL needs to know a value's \
             type. If the value is always an object, add `with = BTreeMap<String, \
             serde_json::Value>`. Otherwise name the value's type in `with = ...`",
            key
        );
    }
    if target.summary.has_flag(node_flags::HIDDEN_FROM_CEL) {
        let subject_phrase = if target.summary.types.is_untyped() {
            "the value has"
        } else {
            "its items or values have"
        };
        bail!(
            "`{key}` is not allowed on {here}: {subject_phrase} several JSON types, and the API \
             server rejects a CEL rule on such a value. Make every variant an object (write a unit \
             variant as `Name {}`), or name one type in `with = ...`",
            key,
            subject_phrase
        );
    }
    Ok(())
}

pub(crate) const fn check_immutable(
    marker: &Marker,
    message: Option<&str>,
    target: &MarkerTarget,
) -> CheckResult {
    const_try!(check_visible_to_cel(marker, target));
    if is_blank(message)
        || matches!(message, Some(message) if const_str::has_line_break(message.trim_ascii()))
    {
        bail!(
            "`immutable` on {here} has a `message` that is blank or has a line break, which the \
             API server rejects. Write one line, as in `immutable(message = \"cannot be changed\")`"
        );
    }
    immutable::check_comparable(&target.unwrapped)
}

pub(crate) const fn check_validation(
    marker: &Marker,
    rule: &Rule,
    target: &MarkerTarget,
) -> CheckResult {
    const_try!(check_visible_to_cel(marker, target));
    if is_blank(Some(rule.rule)) {
        bail!(
            "a `validation` on {here} has a blank `rule`. Write a CEL expression, such as \
             \"self.min <= self.max\""
        );
    }
    if is_blank(rule.message) || is_blank(rule.message_expression) {
        bail!(
            "a `validation` on {here} has a blank `message` or `message_expression`. Write a \
             message, or omit the key"
        );
    }
    match rule.message {
        Some(message) if const_str::has_line_break(message.trim_ascii()) => {
            bail!(
                "a `validation` on {here} has a line break in its `message`, which the API server \
                 rejects. Write the message on one line"
            )
        }
        None if const_str::has_line_break(rule.rule.trim_ascii()) => {
            bail!(
                "a `validation` on {here} has a `rule` of several lines, which the API server only \
                 accepts with a message. Add `message = \"...\"`"
            )
        }
        _ => {}
    }
    if let Some(reason) = rule.reason
        && Reason::from_name(reason).is_none()
    {
        bail!(
            "a `validation` on {here} has the unknown reason `{reason}`. Use \
             \"FieldValueInvalid\", \"FieldValueForbidden\", \"FieldValueRequired\" or \
             \"FieldValueDuplicate\"",
            reason
        );
    }
    if rule.optional_old_self && !rule.transition {
        bail!(
            "a `validation` on {here} has `optional_old_self`, but its rule does not use \
             `oldSelf`. Remove `optional_old_self`"
        );
    }
    const_try!(check_expression("rule", rule.rule, target.rule_subject));
    if let Some(expression) = rule.message_expression {
        const_try!(check_expression("message_expression", expression, target.rule_subject));
    }
    match rule.field_path {
        Some(path) => field_path::check_field_path(target.unwrapped.cursor, path),
        None => Ok(()),
    }
}

const fn is_blank(text: Option<&str>) -> bool {
    matches!(text, Some(text) if text.trim_ascii().is_empty())
}

/// Checks `exactly_one_of`, `at_most_one_of` and `at_least_one_of`.
pub(crate) const fn check_presence(
    marker: &Marker,
    names: &[&str],
    target: &MarkerTarget,
) -> CheckResult {
    const_try!(target.require_object(marker));
    const_try!(check_visible_to_cel(marker, target));
    if target.summary.has_flag(node_flags::FROM_JSON_SCHEMA) {
        return Ok(());
    }
    let key = marker.get_key();
    if names.is_empty() || names.len() > MAX_ONE_OF {
        bail!(
            "`{key}` on {here} must name between 1 and {max} fields",
            key,
            max = format_decimal(MAX_ONE_OF as u64).as_str()
        );
    }
    for_each!(for (index, name) in names {
        const_try!(target.check_field_name(key, names, index, "that type"));
        if let Some((cause, fix)) = find_presence_field_error(
            name,
            target,
            matches!(marker, Marker::Presence(Presence::AtMostOne, _)),
        ) {
            bail!("`{key}` on {here} names `{name}`, which {cause}. {fix}", key, name, cause, fix);
        }
    });
    Ok(())
}

/// Returns the cause and the fix if a rule cannot test the presence of the field `name`.
const fn find_presence_field_error(
    name: &str,
    target: &MarkerTarget,
    allows_none_set: bool,
) -> Option<(&'static str, &'static str)> {
    let (mut types, mut hidden_from_cel, mut may_be_unset) = (JsonTypes::NONE, false, false);
    let mut members = MemberIter::new(&target.unwrapped);
    while let Some(key) = members.next_key(name) {
        if key.flags & FieldFlags::SERVER_DEFAULT != 0 {
            return Some((
                "has a `default`, so the API server always sets it",
                "Remove `default`, or do not name the field here",
            ));
        }
        let summary = compute_summary(key.cursor);
        // The rule can compare a scalar with its default, and test whether a list or a map is
        // empty.
        let omits_compound_default = key.flags & FieldFlags::CUSTOM_SKIP != 0
            && !summary.types.is_subset(JsonTypes::SCALAR)
            && !matches!(key.cursor.unwrap_shape().body, Shape::List(..) | Shape::Map { .. });
        if !allows_none_set && (key.may_drop_value() || omits_compound_default) {
            return Some((
                "serde may omit although it is set, so the API server would reject the operator's \
                 next write",
                "Make the field an `Option` with `#[serde(skip_serializing_if = \
                 \"Option::is_none\")]`",
            ));
        }
        types = if summary.has_flag(node_flags::FROM_JSON_SCHEMA) {
            types
        } else {
            types.or(summary.types)
        };
        hidden_from_cel |= summary.has_flag(node_flags::HIDDEN_FROM_CEL);
        may_be_unset |= summary.has_flag(node_flags::NULLABLE)
            || key.flags & FieldFlags::OPTIONAL != 0
                && key.flags & FieldFlags::MAY_SKIP_SERIALIZING != 0;
    }
    Some(if !cel::is_selectable(name) {
        (
            "cannot be written in a CEL rule",
            "Rename the field to letters, digits and `_ . - /`, not starting with a digit",
        )
    } else if hidden_from_cel
        || types.is_untyped()
        || may_catch_all_contain(&target.unwrapped, DeserializeMode::Value, name, 0)
    {
        (
            "has several JSON types, so a CEL rule cannot read it",
            "Wrap the value in a struct, or flatten an enum instead, which needs no rule",
        )
    } else if !may_be_unset
        && is_key_always_declared(&target.unwrapped, DeserializeMode::Value, name, 0)
    {
        ("is always set", "Make the field an `Option`")
    } else {
        return None;
    })
}
