//! The generated CEL rules. `analysis::cost` must estimate the cost of each.

use super::constraint::Constraint;
use super::json_shape::{CowStr, JsonForm, JsonShape};
use super::object::FieldDefault;
use super::sort_and_dedup;
use crate::cel;
use crate::schema::{Reason, ValidationRule};
use crate::shape::*;
use serde_json::Value;

pub(crate) fn create_rule(rule: String, message: String) -> ValidationRule {
    ValidationRule { rule, message: Some(message), ..ValidationRule::default() }
}

pub(crate) fn convert_declared_rule(rule: &Rule) -> ValidationRule {
    ValidationRule {
        rule: rule.rule.into(),
        message: rule.message.map(Into::into),
        message_expression: rule.message_expression.map(Into::into),
        reason: rule.reason.and_then(Reason::from_name),
        field_path: rule.field_path.map(Into::into),
        optional_old_self: rule.optional_old_self.then_some(true),
    }
}

pub(crate) fn build_byte_length_rule(max_bytes: i64) -> ValidationRule {
    create_rule(
        format!("size(bytes(self)) <= {max_bytes}"),
        format!("must be at most {max_bytes} bytes in UTF-8"),
    )
}

fn format_has_any(variable: &str, names: &[&str]) -> String {
    names
        .iter()
        .map(|name| format!("has({variable}.{})", cel::escape_field_name(name)))
        .collect::<Vec<_>>()
        .join(" || ")
}

/// Builds the `presence` rule for the fields `names` of `object`. It is a chain of conditionals,
/// because the estimated cost includes only the more expensive branch of each, so every field
/// counts once.
pub(crate) fn build_presence_rule(
    presence: Presence,
    names: &[&'static str],
    object: &JsonShape,
) -> ValidationRule {
    let members: Vec<Vec<String>> =
        names.iter().map(|name| build_presence_tests(name, object)).collect();
    let format_any = |members: &[Vec<String>]| members.concat().join(" || ");
    let format_none = |members: &[Vec<String>]| match &members.concat()[..] {
        [test] if !test.contains(' ') => format!("!{test}"),
        _ => format!("!({})", format_any(members)),
    };
    let format_chain = |end: String| {
        let conditionals = (1..members.len()).map(|next| {
            format!(
                "{} ? {} : ",
                format_any(&members[next - 1..next]),
                format_none(&members[next..])
            )
        });
        conditionals.collect::<String>() + &end
    };
    let (text, requirement) = match presence {
        Presence::ExactlyOne => (
            format_chain(format_any(&members[members.len() - 1..])),
            "exactly one of {} must be set",
        ),
        Presence::AtMostOne => (format_chain("true".into()), "at most one of {} may be set"),
        Presence::AtLeastOne => (format_any(&members), "at least one of {} must be set"),
    };
    create_rule(text, requirement.replace("{}", &names.join(", ")))
}

/// Returns, for the field `name` of `object` and each of its aliases, a CEL test of whether the
/// field is set. A default that serde omits when it writes the object counts as unset, so the rule
/// has the same result after the operator's write-back.
fn build_presence_tests(name: &str, object: &JsonShape) -> Vec<String> {
    let mut omitted = None;
    object.for_each_object(&mut |part| {
        omitted = omitted
            .or(part.get_field(name).filter(|field| field.is_omitted && !field.shape.optional));
    });
    let build_test = |key| {
        let path = format!("self.{}", cel::escape_field_name(key));
        let is_collection =
            |shape: &JsonShape| shape.get_json_types() == JsonTypes::LIST || shape.inferred.is_map;
        match omitted.map(|field| (&field.default, &*field.shape)) {
            Some((FieldDefault::None, _)) | None => format!("has({path})"),
            Some((_, shape)) if is_collection(shape) => format!("has({path}) && size({path}) > 0"),
            Some((FieldDefault::SerdeOnly(Value::String(text)), _)) => {
                format!("has({path}) && {path} != {}", cel::quote_string(text))
            }
            Some((FieldDefault::SerdeOnly(value @ (Value::Bool(_) | Value::Number(_))), _)) => {
                format!("has({path}) && {path} != {value}")
            }
            Some(_) => format!("has({path})"),
        }
    };
    list_names_with_aliases(name, object).into_iter().map(build_test).collect()
}

fn list_names_with_aliases<'s>(name: &'s str, shape: &'s JsonShape) -> Vec<&'s str> {
    let mut names = vec![name];
    shape.for_each_object(&mut |object| {
        let is_alias = |key: &&CowStr| {
            object.get_field(key).is_some_and(|field| field.shape.docs.alias_of == name)
                && cel::is_selectable(key)
        };
        names.extend(
            object.groups.iter().flat_map(|group| &group.names).filter(is_alias).map(|key| &**key),
        );
    });
    names
}

/// Guards `rules` so that they apply only if `tag` is one of `names`. A variant's rules must be on
/// the enum's node.
pub(crate) fn guard_variant_rules(
    rules: Vec<ValidationRule>,
    tag: &str,
    names: &[Variant],
) -> Vec<ValidationRule> {
    add_guard(rules, &|variable| {
        let tests = names.iter().map(|name| {
            format!(
                "{variable}.{} != {}",
                cel::escape_field_name(tag),
                cel::quote_string(name.name)
            )
        });
        tests.collect::<Vec<_>>().join(" && ")
    })
}

/// Guards the `rules` of a flattened `Option` so that they apply only if a key of `group` is
/// present.
pub(crate) fn guard_optional_group_rules(
    rules: Vec<ValidationRule>,
    group: &JsonShape,
) -> Vec<ValidationRule> {
    if rules.is_empty() {
        return rules;
    }
    let (mut keys, mut invisible_keys) = (Vec::new(), Vec::new());
    group.for_each_object(&mut |object| {
        for field in &object.fields {
            let has_type_conflict = keys
                .iter()
                .any(|&(name, types)| name == field.name && types != field.shape.get_json_types());
            if has_type_conflict
                || !cel::is_selectable(&field.name)
                || !is_visible_to_cel(&field.shape)
            {
                invisible_keys.push(&*field.name);
            }
            keys.push((&*field.name, field.shape.get_json_types()));
        }
    });
    let names = sort_and_dedup(
        keys.into_iter().map(|key| key.0).filter(|name| !invisible_keys.contains(name)).collect(),
    );
    if names.is_empty() {
        rules
    } else {
        add_guard(rules, &|variable| format!("!({})", format_has_any(variable, &names)))
    }
}

fn is_visible_to_cel(shape: &JsonShape) -> bool {
    let mut is_visible = !shape.get_json_types().is_untyped();
    shape.for_each_leaf(&mut |leaf| match &leaf.form {
        JsonForm::List(items) => {
            is_visible &= is_visible_to_cel(items) && !matches!(shape.form, JsonForm::Choice(_))
        }
        JsonForm::Object(object) => {
            is_visible &= object
                .additional_properties
                .as_ref()
                .is_none_or(|values| values.is_any_json() || is_visible_to_cel(values))
        }
        _ => {}
    });
    is_visible
}

/// Prefixes each of `rules` with the condition `format_exemption` for `self`, and also for
/// `oldSelf` in a transition rule.
fn add_guard(
    mut rules: Vec<ValidationRule>,
    format_exemption: &dyn Fn(&str) -> String,
) -> Vec<ValidationRule> {
    for rule in &mut rules {
        let text = rule.rule.trim();
        let mut guard = format_exemption("self");
        if cel::uses_old_self(text) && rule.optional_old_self.is_none() {
            guard = format!("{guard} || {}", format_exemption("oldSelf"));
        }
        rule.message.get_or_insert_with(|| format!("failed rule: {text}"));
        // A trailing CEL comment would include the closing parenthesis.
        let end = if text.contains("//") { "\n)" } else { ")" };
        rule.rule = format!("{guard} || ({text}{end}");
    }
    rules
}

/// Builds the rule that validates a map's keys against `key`. No schema keyword constrains keys.
pub(crate) fn build_key_rule(key: &JsonShape) -> ValidationRule {
    let is_integer = key.get_json_types() == JsonTypes::INTEGER;
    let is_unsigned = key.constraints.iter().any(|constraint| {
        matches!(constraint, Constraint::Bound(Bound { upper: false, .. }, 0.0..))
    });
    let (value, suffix) = match (is_integer, is_unsigned) {
        (false, _) => ("k", ""),
        (true, false) => ("int(k)", ""),
        (true, true) => ("uint(k)", "u"),
    };
    let format_literal = |member: &Value| {
        member.as_str().map_or_else(|| format!("{member}{suffix}"), cel::quote_string)
    };
    let format_list =
        |members: &[Value]| members.iter().map(format_literal).collect::<Vec<_>>().join(", ");
    let (mut terms, mut requirements) = (Vec::new(), Vec::new());
    if is_integer {
        // serde accepts only the canonical form, without a `+` or a leading zero.
        terms.push(format!("string({value}) == k"));
        requirements.push("an integer".to_owned());
    }
    for constraint in &key.constraints {
        let (term, requirement) = match constraint {
            Constraint::Bound(bound, number) => {
                let operator =
                    ["<=", "<", ">=", ">"][2 * !bound.upper as usize + bound.exclusive as usize];
                let is_implied = *bound == Bound::MINIMUM && *number == 0.0;
                (
                    (!is_implied).then(|| format!("{value} {operator} {number}{suffix}")),
                    format!("{operator} {number}"),
                )
            }
            Constraint::MultipleOf(factor) => (
                Some(format!("{value} % {factor}{suffix} == 0{suffix}")),
                format!("a multiple of {factor}"),
            ),
            Constraint::Count(Count { upper, .. }, length) => {
                let operator = if *upper { "<=" } else { ">=" };
                (
                    Some(format!("size(k) {operator} {length}")),
                    format!("of length {operator} {length}"),
                )
            }
            Constraint::Pattern(pattern) => {
                let string_type = key.inferred.syntax.filter(|string_type| {
                    string_type.pattern_with_format.or(string_type.pattern) == Some(pattern)
                });
                let (pattern, requirement) = match string_type {
                    Some(StringType { name, pattern: Some(pattern), .. }) => {
                        (*pattern, format!("a valid {name}"))
                    }
                    _ => (&**pattern, format!("matching {}", pattern.replace(['\n', '\r'], " "))),
                };
                (Some(format!("k.matches({})", cel::quote_string(pattern))), requirement)
            }
            Constraint::Enum(members) => (
                Some(format!("{value} in [{}]", format_list(members))),
                format!("one of {}", format_list(members)),
            ),
            Constraint::NotEnum(members) => {
                let terms: Vec<String> = members
                    .iter()
                    .map(|member| format!("{value} != {}", format_literal(member)))
                    .collect();
                (Some(terms.join(" && ")), format!("not {}", format_list(members)))
            }
            // A type's pattern implies its format, and a key is never a float.
            Constraint::Formats(_) | Constraint::Numbers(_) => continue,
            #[cfg(feature = "schemars")]
            Constraint::Verbatim(_) => continue,
        };
        terms.extend(term);
        requirements.push(requirement);
    }
    create_rule(
        format!("self.all(k, {})", terms.join(" && ")),
        format!("every key must be {}", requirements.join(", ")),
    )
}
