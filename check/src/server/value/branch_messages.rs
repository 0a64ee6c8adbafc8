//! Messages for a value that violates a `oneOf`, an `anyOf` or a `not`.
//!
//! Each message is a predicate whose subject is the value's path.

use super::branch::{
    BranchConstraint, Implication, format_type_with_article, join_series, parse_constraints,
};
use crate::diagnostics::violation::ValueSummary;
use serde_json::Value;
use structural_schema_types::{Schema, Type};

/// The maximum nesting depth of a branch that a message describes.
const MAX_DEPTH: usize = 3;
const MAX_LISTED_ITEMS: usize = 20;

/// Joins `items` as "a, b and c", truncated after `MAX_LISTED_ITEMS`.
pub(super) fn format_list(
    items: impl IntoIterator<Item = impl ToString>,
    conjunction: &str,
) -> String {
    let items: Vec<_> =
        items.into_iter().take(MAX_LISTED_ITEMS + 1).map(|item| item.to_string()).collect();
    if items.len() > MAX_LISTED_ITEMS {
        format!("{}, ...", items[..MAX_LISTED_ITEMS].join(", "))
    } else {
        join_series(items, conjunction)
    }
}

fn format_field_names<'a>(
    names: impl IntoIterator<Item = &'a String>,
    conjunction: &str,
) -> String {
    format_list(names.into_iter().map(|name| format!("`{name}`")), conjunction)
}

/// Returns the message for a `value` whose type is excluded by contradictory bounds in `node`.
pub(super) fn describe_excluded_type(node: &Schema, value: &Value) -> String {
    match node.type_ {
        Some(type_) => format!("must be of type {}, but is {}", type_.name(), ValueSummary(value)),
        None => format!("cannot be {} here", ValueSummary(value)),
    }
}

/// Describes the variant that the tag or the keys of `value` select, if `branches` form an
/// [`Implication`].
pub(super) fn describe_selected_variant(branches: &[Schema], value: &Value) -> Option<String> {
    let Implication { condition, tag, .. } = Implication::from_any_of(branches)?;
    if let Some((tag, _)) = tag {
        return Some(format!("the variant `{tag}: {}`", value.get(tag)?.as_str()?));
    }
    let mut keys =
        condition.any_of.iter().flat_map(|branch| &branch.required).chain(&condition.required);
    let key =
        keys.find(|key| value.get(key).is_some()).filter(|_| condition.properties.is_empty())?;
    Some(format!("the variant with `{key}`"))
}

/// Returns the message for the required fields of `branch` that `value` lacks, if any.
pub(super) fn describe_missing_fields(
    variant: &str,
    branch: &Schema,
    value: &Value,
) -> Option<String> {
    let missing: Vec<_> = branch.required.iter().filter(|name| value.get(name).is_none()).collect();
    (!missing.is_empty())
        .then(|| format!("lacks {}, which {variant} needs", format_field_names(missing, "and")))
}

/// Returns the message for a value that matches none of `branches`.
pub(super) fn describe_no_match(branches: &[Schema], is_exclusive: bool) -> String {
    match get_single_required_keys(branches) {
        Some(keys) if keys.len() > 1 => {
            format!(
                "must have {} one of {}",
                if is_exclusive { "exactly" } else { "at least" },
                format_field_names(keys, "or")
            )
        }
        _ => format!("must {}", describe_alternatives(branches, MAX_DEPTH)),
    }
}

/// Returns the message for a `value` that matches all of `branches` in a `oneOf`.
pub(super) fn describe_multiple_matches(branches: &[&Schema], value: &Value) -> String {
    match get_single_required_keys(branches.iter().copied()) {
        // Any value that is not an object satisfies `required`.
        Some(keys) if !value.is_object() => {
            format!("must be an object with exactly one of {}", format_field_names(keys, "or"))
        }
        Some(keys) => {
            format!("has {}, but may have only one of them", format_field_names(keys, "and"))
        }
        None => {
            let descriptions = format_list(
                branches.iter().map(|branch| format!("\"{}\"", describe_branch(branch, MAX_DEPTH))),
                "and",
            );
            format!("must match exactly one variant, but matches {descriptions}")
        }
    }
}

/// Returns the message for a `value` that matches `excluded`, the schema of a `not`.
/// `matches_branch` tests `value` against a branch.
pub(super) fn describe_forbidden_match(
    excluded: &Schema,
    value: &Value,
    matches_branch: &dyn Fn(&Schema) -> bool,
) -> String {
    let has_single_clause = collect_clauses(excluded, 1).len() == 1;
    if let Some(branch) =
        excluded.any_of.iter().filter(|_| has_single_clause).find(|branch| matches_branch(branch))
    {
        return describe_forbidden_match(branch, value, matches_branch);
    }
    match find_null_tested_field(excluded) {
        Some(name) => format!("has null as `{name}`, which is not allowed"),
        None if value.is_object() => {
            format!("must {}", describe_negated_branch(excluded, MAX_DEPTH))
        }
        None => format!(
            "must {}, but is {}",
            describe_negated_branch(excluded, MAX_DEPTH),
            ValueSummary(value)
        ),
    }
}

/// Returns the required key of each of `branches`, if each consists of exactly one required key.
fn get_single_required_keys<'s>(
    branches: impl IntoIterator<Item = &'s Schema>,
) -> Option<Vec<&'s String>> {
    let only_key = |branch: &'s Schema| match branch.required.as_slice() {
        [key] if *branch == (Schema { required: vec![key.clone()], ..Schema::default() }) => {
            Some(key)
        }
        _ => None,
    };
    branches.into_iter().map(only_key).collect()
}

/// Returns the field that must be null for `branch` to match. The server skips `not` for null, so
/// only null matches `not: {}`.
fn find_null_tested_field(branch: &Schema) -> Option<&String> {
    let [name] = branch.required.as_slice() else { return None };
    (*branch.properties.get(name)?.not.as_deref()? == Schema::default()).then_some(name)
}

fn describe_alternatives(branches: &[Schema], depth: usize) -> String {
    let descriptions: Vec<_> = branches
        .iter()
        .take(MAX_LISTED_ITEMS)
        .map(|branch| describe_branch(branch, depth))
        .collect();
    descriptions.join(", or ") + if branches.len() > MAX_LISTED_ITEMS { ", or ..." } else { "" }
}

/// Describes the constraints of `branch`, such as "be an object and have `name`".
fn describe_branch(branch: &Schema, depth: usize) -> String {
    let clauses = if depth == 0 {
        vec!["satisfy further constraints".to_owned()]
    } else {
        collect_clauses(branch, depth)
    };
    if clauses.is_empty() { "be anything".to_owned() } else { format_list(clauses, "and") }
}

/// Describes the constraints of the negation of `branch`.
fn describe_negated_branch(branch: &Schema, depth: usize) -> String {
    use BranchConstraint::{AnyOf, ExcludedTypes, Not, OnlyFields, Properties, Required};
    let mut constraints = parse_constraints(branch);
    constraints.retain(|constraint| match constraint {
        Properties(fields) => !fields.values().all(is_unconstrained),
        _ => true,
    });
    match &constraints[..] {
        [] => "be null".to_owned(),
        [ExcludedTypes(types)] => format!("be {}", format_types(types)),
        [Required(names @ [_, _, ..]) | OnlyFields(names @ [_, _, ..])] => {
            format!("not have {} together", format_field_names(*names, "and"))
        }
        [AnyOf(branches)] if let Some(keys) = get_single_required_keys(*branches) => {
            format!("not have {}", format_field_names(keys, "or"))
        }
        [AnyOf(branches)] if depth > 0 => format_list(
            branches.iter().map(|branch| describe_negated_branch(branch, depth - 1)),
            "and",
        ),
        [Not(negated)] if !is_unconstrained(negated) => describe_branch(negated, depth.max(2) - 1),
        _ if let Some(name) = find_null_tested_field(branch) => {
            format!("not have null as `{name}`")
        }
        _ => match &collect_clauses(branch, depth.max(1))[..] {
            [clause] => format!("not {clause}"),
            clauses => format!("not simultaneously {}", format_list(clauses, "and")),
        },
    }
}

fn is_unconstrained(branch: &Schema) -> bool {
    *branch == Schema::default()
}

fn format_types(types: &[Type]) -> String {
    format_list(types.iter().copied().map(format_type_with_article), "or")
}

/// Returns one clause for each constraint of `branch`, down to `depth` levels.
fn collect_clauses(branch: &Schema, depth: usize) -> Vec<String> {
    let mut constraints = parse_constraints(branch);
    // The clauses that identify the variant come before its limits.
    constraints.sort_by_key(|constraint| match constraint {
        BranchConstraint::Type(_) => 0,
        BranchConstraint::Not(_) => 1,
        BranchConstraint::ExcludedTypes(_)
        | BranchConstraint::Enum(_)
        | BranchConstraint::OnlyFields(_)
        | BranchConstraint::Required(_) => 2,
        _ => 3,
    });
    constraints
        .into_iter()
        .flat_map(|constraint| describe_constraint(constraint, depth - 1))
        .collect()
}

/// Returns the clauses for `constraint`. Nested branches are described down to `depth` levels.
fn describe_constraint(constraint: BranchConstraint, depth: usize) -> Vec<String> {
    use BranchConstraint as Constraint;
    vec![match constraint {
        Constraint::Type(type_) => format!("be of type {}", type_.name()),
        Constraint::ExcludedTypes(types) => format!("not be {}", format_types(&types)),
        Constraint::Enum(members) => {
            format!("be {}", format_list(members.iter().map(ValueSummary), "or"))
        }
        Constraint::Range(bounds) => {
            return bounds
                .iter()
                .map(|bound| format!("be {} {}", bound.comparison, bound.value))
                .collect();
        }
        Constraint::MultipleOf(1.0) => "be an integer".to_owned(),
        Constraint::MultipleOf(factor) => format!("be a multiple of {factor}"),
        Constraint::Size { type_, min, max } => {
            let unit = match type_ {
                Type::String => "character",
                Type::Array => "item",
                _ => "field",
            };
            let describe_bound = |(comparison, count): (&str, Option<i64>)| {
                Some(format!(
                    "have {comparison} {} {unit}{}",
                    count?,
                    if count == Some(1) { "" } else { "s" }
                ))
            };
            return [("at least", min), ("at most", max)]
                .into_iter()
                .filter_map(describe_bound)
                .collect();
        }
        Constraint::OnlyFields(names) => format!("have only {}", format_field_names(names, "and")),
        Constraint::Pattern(pattern) => format!("match `{pattern}`"),
        Constraint::Format(format) => format!("be in the format `{format}`"),
        Constraint::Required(names) => format!("have {}", format_field_names(names, "and")),
        Constraint::Properties(properties) => {
            let constrained = properties
                .iter()
                .take(MAX_LISTED_ITEMS)
                .filter(|(_, field)| !is_unconstrained(field));
            return constrained
                .map(|(name, field)| format!("have `{name}` {}", describe_branch(field, depth)))
                .collect();
        }
        Constraint::Items(items) => format!("have each item {}", describe_branch(items, depth)),
        Constraint::AllOf(branches) => {
            return branches
                .iter()
                .take(MAX_LISTED_ITEMS)
                .map(|branch| describe_branch(branch, depth))
                .collect();
        }
        Constraint::AnyOf(branches) | Constraint::OneOf(branches) => {
            format!("either {}", describe_alternatives(branches, depth))
        }
        Constraint::Not(negated) if depth == 0 && negated.not.is_some() => {
            describe_branch(negated, 0)
        }
        Constraint::Not(negated) => describe_negated_branch(negated, depth),
    }]
}
