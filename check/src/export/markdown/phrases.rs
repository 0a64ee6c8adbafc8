//! Describes the constraints of a schema in English. Each phrase has "the value" as its implicit
//! subject.

use super::text::{format_code, format_value};
use crate::export::json_types::{AcceptedTypes, JsonTypes};
use crate::server::value::branch::{
    BranchConstraint, Exemption, Implication, NumericBound, VariantSelector,
    format_type_with_article, join_series, parse_constraints,
};
use serde_json::Value;
use structural_schema_types::{Schema, Type};

/// A phrase about a value, in Markdown.
#[derive(Clone)]
pub(super) struct Phrase {
    pub text: String,
    /// Whether `text` begins with a verb, so that a subject can precede it.
    begins_with_verb: bool,
    /// The fields whose presence or absence the phrase states.
    pub field_names: Vec<String>,
}

impl Phrase {
    pub fn from_predicate(text: String) -> Self {
        Phrase { text, begins_with_verb: true, field_names: Vec::new() }
    }

    fn from_clause(text: String) -> Self {
        Phrase { text, begins_with_verb: false, field_names: Vec::new() }
    }

    /// Creates a phrase such as "has `a` and `b`", in which `verb` is "has".
    fn from_fields(verb: &str, field_names: Vec<&str>, conjunction: &str) -> Self {
        let text = format!("{verb} {}", format_names(field_names.iter().copied(), conjunction));
        let field_names = field_names.into_iter().map(String::from).collect();
        Phrase { text, begins_with_verb: true, field_names }
    }
}

pub(super) fn join_phrases(phrases: &[Phrase], separator: &str) -> String {
    phrases.iter().map(|phrase| phrase.text.as_str()).collect::<Vec<_>>().join(separator)
}

/// Formats `types` with articles, such as "a string or an object".
pub(super) fn format_types(types: JsonTypes) -> String {
    if types == JsonTypes::NONE {
        "null".into()
    } else {
        join_series(types.to_keywords().map(format_type_with_article), "or")
    }
}

pub(super) fn format_names<'a>(
    names: impl IntoIterator<Item = &'a str>,
    conjunction: &str,
) -> String {
    join_series(names.into_iter().map(format_code), conjunction)
}

/// Describes the limits of `schema` that apply to values of `types`.
pub(super) fn describe_limits(schema: &Schema, types: JsonTypes) -> Vec<Phrase> {
    let accepted = AcceptedTypes::from_own_keywords(schema);
    let limited = types & accepted.partially & !accepted.fully;
    // An int-or-string has limits for each of its types.
    let restrict_to = |target_types: JsonTypes, mut text: String| {
        if types.intersects(!target_types) {
            text += &format!(" if it is {}", format_types(types & target_types));
        }
        limited.intersects(target_types).then(|| Phrase::from_predicate(text))
    };
    let describe_limit = |constraint| match constraint {
        BranchConstraint::Enum(members) => {
            restrict_to(JsonTypes::ALL, format!("is {}", format_members(members)))
        }
        BranchConstraint::Range(range) => restrict_to(JsonTypes::NUMBER, describe_range(&range)),
        BranchConstraint::MultipleOf(factor)
            if factor != 1.0 && limited.intersects(JsonTypes::NUMBER) =>
        {
            Some(Phrase::from_predicate(format!("is a multiple of {factor}")))
        }
        BranchConstraint::Size { type_, min, max } => match type_ {
            Type::String => restrict_to(JsonTypes::STRING, describe_size(min, max, "character")?),
            Type::Array => restrict_to(JsonTypes::LIST, describe_size(min, max, "item")?),
            _ => restrict_to(JsonTypes::OBJECT, describe_size(min, max, "key")?),
        },
        BranchConstraint::OnlyFields(names) if limited.intersects(JsonTypes::OBJECT) => {
            Some(Phrase::from_fields("has only", names.iter().map(String::as_str).collect(), "and"))
        }
        BranchConstraint::Pattern(pattern) => {
            restrict_to(JsonTypes::STRING, format!("matches {}", format_code(pattern)))
        }
        _ => None,
    };
    parse_constraints(schema).into_iter().filter_map(describe_limit).collect()
}

pub(super) fn format_members(members: &[Value]) -> String {
    join_series(members.iter().map(format_value), "or")
}

fn describe_range(bounds: &[NumericBound]) -> String {
    let describe_bound = |&NumericBound { comparison, value }: &NumericBound| {
        if value.abs() < 1e21 {
            format!("{comparison} {value}")
        } else {
            format!("{comparison} {value:e}")
        }
    };
    format!("is {}", join_series(bounds.iter().map(describe_bound), "and"))
}

fn describe_size(min: Option<i64>, max: Option<i64>, noun: &str) -> Option<String> {
    let (range, last) = match (min.filter(|min| *min > 0), max) {
        (None, None) => return None,
        (Some(min), None) => (format!("at least {min}"), min),
        (None, Some(max)) => (format!("at most {max}"), max),
        (Some(min), Some(max)) if min == max => (format!("exactly {min}"), max),
        (Some(min), Some(max)) => (format!("{min} to {max}"), max),
    };
    Some(format!("has {range} {noun}{}", if last == 1 { "" } else { "s" }))
}

/// The value that a branch validates.
#[derive(Clone, Copy)]
pub(super) struct PhraseSubject<'a> {
    /// The value's schema outside all junctors, if it has one.
    pub node: Option<&'a Schema>,
    /// The JSON types that the value can have.
    pub types: JsonTypes,
    /// The tag field, which the caller describes separately.
    pub tag: Option<&'a str>,
}

impl<'a> PhraseSubject<'a> {
    fn from_node(node: Option<&'a Schema>) -> Self {
        PhraseSubject {
            node,
            types: node.map_or(JsonTypes::ALL, JsonTypes::from_schema),
            tag: None,
        }
    }

    /// Describes all constraints of `branch`.
    pub fn describe_branch(self, branch: &Schema) -> Vec<Phrase> {
        let types = self.types & AcceptedTypes::from_schema(branch).partially;
        let mut phrases = describe_limits(branch, types);
        if types != self.types && (branch.enum_.is_empty() || phrases.is_empty()) {
            phrases.insert(0, Phrase::from_predicate(format!("is {}", format_types(types))));
        }
        let narrowed = PhraseSubject { types, ..self };
        let is_object = types.intersects(JsonTypes::OBJECT);
        let is_not_tag = |name: &str| Some(name) != self.tag;
        for constraint in parse_constraints(branch) {
            match constraint {
                BranchConstraint::Format(format) => phrases.push(Phrase::from_predicate(format!(
                    "has the format {}",
                    format_code(format)
                ))),
                BranchConstraint::Required(names) if is_object => {
                    let names: Vec<_> =
                        names.iter().map(String::as_str).filter(|name| is_not_tag(name)).collect();
                    phrases.extend(
                        (!names.is_empty()).then(|| Phrase::from_fields("has", names, "and")),
                    );
                }
                BranchConstraint::Properties(properties) if is_object => {
                    for (name, property) in properties.iter().filter(|(name, _)| is_not_tag(name)) {
                        let field =
                            self.node.and_then(|node| node.properties.get(name).or(node.values()));
                        phrases.extend(prepend_subject(
                            &format_code(name),
                            PhraseSubject::from_node(field).describe_branch(property),
                        ));
                    }
                }
                BranchConstraint::Items(items) if types.intersects(JsonTypes::LIST) => {
                    let item =
                        PhraseSubject::from_node(self.node.and_then(|node| node.items.as_deref()));
                    phrases.extend(prepend_subject("each item", item.describe_branch(items)));
                }
                BranchConstraint::AllOf(branches) => phrases
                    .extend(branches.iter().flat_map(|branch| narrowed.describe_branch(branch))),
                BranchConstraint::AnyOf(branches) => {
                    phrases.extend(narrowed.describe_alternatives(branches, false))
                }
                BranchConstraint::OneOf(branches) => {
                    phrases.extend(narrowed.describe_alternatives(branches, true))
                }
                BranchConstraint::Not(negated) => {
                    phrases.extend(narrowed.describe_negation(negated))
                }
                _ => {}
            }
        }
        phrases
    }

    fn describe_alternatives(self, branches: &[Schema], is_exclusive: bool) -> Option<Phrase> {
        if AcceptedTypes::from_alternatives(branches, is_exclusive).is_type_test(self.types) {
            return None;
        }
        let inner = PhraseSubject { tag: None, ..self };
        if !is_exclusive
            && let Some(Implication { tag: Some((tag, values)), consequence, .. }) =
                Implication::from_any_of(branches)
        {
            let phrases = inner.describe_branch(consequence);
            let text = format!(
                "when {} is {}: ({})",
                format_code(tag),
                format_members(values),
                join_phrases(&phrases, "; ")
            );
            return (!phrases.is_empty()).then(|| Phrase::from_clause(text));
        }
        if !is_exclusive
            && let Some(Exemption { selector, consequence }) = Exemption::from_any_of(branches)
        {
            let condition = match selector {
                VariantSelector::Tag(tag, values) => {
                    format!("{} is {}", format_code(tag), format_members(values))
                }
                VariantSelector::Keys(keys) => format!("it has {}", format_names(keys, "or")),
            };
            let text = match &inner.describe_branch(consequence)[..] {
                [] => return None,
                [phrase] => phrase.text.clone(),
                phrases => format!("({})", join_phrases(phrases, "; ")),
            };
            return Some(Phrase::from_clause(format!("{text} unless {condition}")));
        }
        if let [branch] = branches {
            return inner.describe_branch(branch).into_iter().reduce(|mut joined, phrase| {
                joined.text.extend(["; ", &phrase.text]);
                joined.field_names.extend(phrase.field_names);
                joined
            });
        }
        let descriptions = branches.iter().map(|branch| match &inner.describe_branch(branch)[..] {
            [] => "(is anything)".to_owned(),
            phrases => format!("({})", join_phrases(phrases, "; ")),
        });
        let quantifier = if is_exclusive { "exactly" } else { "at least" };
        Some(Phrase::from_predicate(format!(
            "fits {quantifier} one of: {}",
            join_series(descriptions, "or")
        )))
    }

    /// Describes the constraints of a `not` whose schema is `negated`.
    pub fn describe_negation(self, negated: &Schema) -> Vec<Phrase> {
        let parts = match parse_constraints(negated)[..] {
            [BranchConstraint::AnyOf(branches)] => branches,
            _ => std::slice::from_ref(negated),
        };
        let (mut absent, mut phrases) = (Vec::new(), Vec::new());
        for part in parts.iter().filter(|part| {
            !AcceptedTypes::from_schema(part).is_type_test(self.types) && !is_null_test(part)
        }) {
            let text = match parse_constraints(part)[..] {
                [BranchConstraint::Required([name])] => {
                    absent.push(name.as_str());
                    continue;
                }
                [BranchConstraint::Required(fields)] => format!(
                    "does not have {} together",
                    format_names(fields.iter().map(String::as_str), "and")
                ),
                [BranchConstraint::Enum(members)] => format!("is not {}", format_members(members)),
                _ => {
                    let description = join_phrases(
                        &PhraseSubject { tag: None, ..self }.describe_branch(part),
                        "; ",
                    );
                    format!("does not fit: ({description})")
                }
            };
            phrases.push(Phrase::from_predicate(text));
        }
        phrases.extend((!absent.is_empty()).then(|| Phrase::from_fields("has no", absent, "or")));
        phrases
    }
}

/// Joins `phrases` into one phrase with `subject` as its subject.
fn prepend_subject(subject: &str, phrases: Vec<Phrase>) -> Option<Phrase> {
    let text = if phrases.iter().all(|phrase| phrase.begins_with_verb) {
        format!("{subject} {}", join_phrases(&phrases, " and "))
    } else {
        format!("in {subject}: ({})", join_phrases(&phrases, "; "))
    };
    (!phrases.is_empty()).then(|| Phrase::from_clause(text))
}

/// Whether `branch` matches only objects in which some field is null, like
/// `{required: [k], properties: {k: {not: {}}}}`.
fn is_null_test(branch: &Schema) -> bool {
    let is_null = |name| {
        branch
            .properties
            .get(name)
            .is_some_and(|field| AcceptedTypes::from_schema(field).partially == JsonTypes::NONE)
    };
    branch.required.iter().any(is_null)
        || !branch.any_of.is_empty() && branch.any_of.iter().all(is_null_test)
}
