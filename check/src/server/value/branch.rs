//! Parses the validation keywords of a schema branch, for violation messages and the Markdown
//! export.

use serde_json::Value;
use std::collections::BTreeMap;
use structural_schema_types::{Schema, Type};

/// One validation keyword of a branch, or a group of keywords that has a single meaning.
#[derive(Clone, Debug)]
pub(crate) enum BranchConstraint<'s> {
    Type(Type),
    /// The types that contradictory bounds exclude. A branch may not have a `type`, so generators
    /// use bounds such as `minItems: 1, maxItems: 0` instead.
    ExcludedTypes(Vec<Type>),
    Enum(&'s [Value]),
    /// The lower bound, the upper bound, or both, in that order.
    Range(Vec<NumericBound>),
    MultipleOf(f64),
    /// Bounds on the number of characters, items or keys in a value of `type_`.
    Size {
        type_: Type,
        min: Option<i64>,
        max: Option<i64>,
    },
    /// `required` with a `maxProperties` that allows no other key, as in a variant of an externally
    /// tagged enum.
    OnlyFields(&'s [String]),
    Pattern(&'s str),
    Format(&'s str),
    Required(&'s [String]),
    Properties(&'s BTreeMap<String, Schema>),
    Items(&'s Schema),
    AllOf(&'s [Schema]),
    AnyOf(&'s [Schema]),
    OneOf(&'s [Schema]),
    Not(&'s Schema),
}

/// A `minimum` or a `maximum`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NumericBound {
    /// The comparison in English, such as "at least".
    pub comparison: &'static str,
    pub value: f64,
}

/// Whether `min` and `max` are the contradictory pair that excludes a whole JSON type.
pub(crate) fn is_type_test<T: From<i8> + PartialEq>(min: Option<T>, max: Option<T>) -> bool {
    (min, max) == (Some(1.into()), Some(0.into()))
}

/// Returns the constraints of `branch`, in the order in which `BranchConstraint` declares them.
pub(crate) fn parse_constraints(branch: &Schema) -> Vec<BranchConstraint<'_>> {
    use BranchConstraint::{
        AllOf, AnyOf, Enum, ExcludedTypes, Format, Items, MultipleOf, Not, OneOf, OnlyFields,
        Pattern, Properties, Range, Required, Size,
    };
    fn filter_non_empty<T>(items: &[T]) -> Option<&[T]> {
        (!items.is_empty()).then_some(items)
    }

    let required = filter_non_empty(&branch.required);
    let only_fields = required.filter(|names| branch.max_properties == Some(names.len() as i64));
    let (mut excluded_types, mut sizes) = (Vec::new(), Vec::new());
    for (type_, min, max) in [
        (Type::String, branch.min_length, branch.max_length),
        (Type::Array, branch.min_items, branch.max_items),
        (
            Type::Object,
            branch.min_properties,
            branch.max_properties.filter(|_| only_fields.is_none()),
        ),
    ] {
        if is_type_test(min, max) {
            excluded_types.insert(0, type_);
        } else if min.or(max).is_some() {
            sizes.push(Size { type_, min, max });
        }
    }
    let mut bounds = Vec::new();
    if is_type_test(branch.minimum, branch.maximum) {
        excluded_types.push(Type::Number);
    } else {
        let lower = if branch.exclusive_minimum { "greater than" } else { "at least" };
        let upper = if branch.exclusive_maximum { "less than" } else { "at most" };
        bounds.extend(branch.minimum.map(|value| NumericBound { comparison: lower, value }));
        bounds.extend(branch.maximum.map(|value| NumericBound { comparison: upper, value }));
    }

    let before_sizes = [
        branch.type_.map(BranchConstraint::Type),
        (!excluded_types.is_empty()).then_some(ExcludedTypes(excluded_types)),
        filter_non_empty(&branch.enum_).map(Enum),
        (!bounds.is_empty()).then_some(Range(bounds)),
        branch.multiple_of.map(MultipleOf),
    ];
    let after_sizes = [
        only_fields.map(OnlyFields),
        branch.pattern.as_deref().map(Pattern),
        branch.format.as_deref().map(Format),
        required.filter(|_| only_fields.is_none()).map(Required),
        (!branch.properties.is_empty()).then_some(Properties(&branch.properties)),
        branch.items.as_deref().map(Items),
        filter_non_empty(&branch.all_of).map(AllOf),
        filter_non_empty(&branch.any_of).map(AnyOf),
        filter_non_empty(&branch.one_of).map(OneOf),
        branch.not.as_deref().map(Not),
    ];
    before_sizes
        .into_iter()
        .flatten()
        .chain(sizes)
        .chain(after_sizes.into_iter().flatten())
        .collect()
}

/// `anyOf: [consequence, {not: condition}]`, which applies `consequence` to the variant that
/// `condition` selects.
pub(crate) struct Implication<'s> {
    pub condition: &'s Schema,
    pub consequence: &'s Schema,
    /// The tag field and its values, if `condition` tests nothing else.
    pub tag: Option<(&'s str, &'s [Value])>,
}

impl<'s> Implication<'s> {
    /// Recognizes an implication in the branches of an `anyOf`. A condition on a tag may be in
    /// either branch, and any other condition must be in the second.
    pub fn from_any_of(any_of: &'s [Schema]) -> Option<Self> {
        let [first, second] = any_of else { return None };
        let parse_pair = |consequence, negation: &'s Schema| {
            let condition = negation.not.as_deref()?;
            let tag = parse_tag_test(condition).filter(|_| parse_constraints(negation).len() == 1);
            Some(Implication { condition, consequence, tag })
        };
        match parse_pair(first, second) {
            Some(implication) if implication.tag.is_some() => Some(implication),
            untagged => {
                parse_pair(second, first).filter(|reversed| reversed.tag.is_some()).or(untagged)
            }
        }
    }
}

/// `anyOf: [consequence, {not: {not: selector}}]`, which applies `consequence` to every variant
/// except those that `selector` selects. A large enum has one for the keys of each variant.
pub(crate) struct Exemption<'s> {
    pub selector: VariantSelector<'s>,
    pub consequence: &'s Schema,
}

/// A condition that only tests which variant a value has.
pub(crate) enum VariantSelector<'s> {
    /// The tag field has one of these values.
    Tag(&'s str, &'s [Value]),
    /// One of these keys is present.
    Keys(Vec<&'s str>),
}

impl<'s> Exemption<'s> {
    pub fn from_any_of(any_of: &'s [Schema]) -> Option<Self> {
        let parse_negation = |branch| match parse_constraints(branch)[..] {
            [BranchConstraint::Not(negated)] => Some(negated),
            _ => None,
        };
        let [consequence, exempt] = any_of else { return None };
        let condition = parse_negation(parse_negation(exempt)?)?;
        let selector = match parse_tag_test(condition) {
            Some((tag, values)) => VariantSelector::Tag(tag, values),
            None => VariantSelector::Keys(parse_key_test(condition)?),
        };
        Some(Exemption { selector, consequence })
    }
}

/// Parses `{required: [key]}`, or an `anyOf` of such branches, and returns the keys.
pub(crate) fn parse_key_test(condition: &Schema) -> Option<Vec<&str>> {
    let branches = match parse_constraints(condition)[..] {
        [BranchConstraint::AnyOf(branches)] => branches,
        _ => std::slice::from_ref(condition),
    };
    let keys = branches.iter().map(|branch| match parse_constraints(branch)[..] {
        [BranchConstraint::Required([key])] => Some(key.as_str()),
        _ => None,
    });
    keys.collect()
}

/// Parses `{required: [tag], properties: {tag: {enum: values}}}`, in which `required` is optional.
fn parse_tag_test(condition: &Schema) -> Option<(&str, &[Value])> {
    use BranchConstraint::{Enum, Properties, Required};
    let (tag, field) = condition.properties.first_key_value()?;
    let tests_only_tag = match parse_constraints(condition)[..] {
        [Properties(fields)] => fields.len() == 1,
        [Required([name]), Properties(fields)] => fields.len() == 1 && name == tag,
        _ => false,
    };
    match parse_constraints(field)[..] {
        [Enum(values)] if tests_only_tag => Some((tag, values)),
        _ => None,
    }
}

/// Returns the name of `type_` in messages, which call an array a list.
pub(crate) fn get_type_name(type_: Type) -> &'static str {
    if type_ == Type::Array { "list" } else { type_.name() }
}

/// Returns the name of `type_` with its indefinite article, such as "an object".
pub(crate) fn format_type_with_article(type_: Type) -> String {
    let article = if matches!(type_, Type::Integer | Type::Object) { "an" } else { "a" };
    format!("{article} {}", get_type_name(type_))
}

/// Joins `parts` as "a, b or c", with `conjunction` before the last part.
pub(crate) fn join_series(parts: impl IntoIterator<Item = String>, conjunction: &str) -> String {
    let mut parts = Vec::from_iter(parts);
    match parts.pop() {
        Some(last) if !parts.is_empty() => format!("{} {conjunction} {last}", parts.join(", ")),
        last => last.unwrap_or_default(),
    }
}
