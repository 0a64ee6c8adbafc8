//! Finds the variants of a union in a node's junctors.

use super::merged_schema::MergedSchema;
use super::phrases::{Phrase, PhraseSubject, format_members, format_names, format_types};
use super::text::{format_code, format_value};
use crate::export::json_types::{AcceptedTypes, JsonTypes};
use crate::server::value::branch::{Implication, parse_key_test};
use serde_json::Value;
use std::collections::{BTreeMap, HashMap, HashSet};
use structural_schema_types::Schema;
use structural_schema_types::variant_usage::parse_optional_usage;

/// A constraint on more variants than this has its own row, instead of a copy in the row of each.
const MAX_CONSTRAINT_COPIES: usize = 8;

pub(super) struct UnionTable {
    /// The sentence that precedes the table.
    pub introduction: String,
    pub variants: Vec<VariantRow>,
}

pub(super) struct VariantRow {
    pub name: String,
    pub requirements: Vec<Phrase>,
}

pub(super) fn find_unions<'a>(schema: &MergedSchema<'a>) -> Vec<UnionTable> {
    let mut tagged = BTreeMap::<&str, TaggedUnion>::new();
    let mut keyed_unions: Vec<_> =
        schema.parts.iter().map(|part| KeyedUnion::new(&part.one_of)).collect();
    let mut any_of_tables = Vec::new();
    for part in &schema.parts {
        any_of_tables.push(match Implication::from_any_of(&part.any_of) {
            Some(implication)
                if keyed_unions.iter_mut().any(|union| union.add_implication(&implication)) =>
            {
                None
            }
            Some(Implication { tag: Some((tag, values)), consequence, .. }) => {
                let requirements = schema.to_subject().describe_branch(consequence);
                tagged.entry(tag).or_default().add_requirements(values, requirements);
                None
            }
            _ => build_union_table(schema, &part.any_of, false),
        });
    }
    let untagged_tables = any_of_tables
        .into_iter()
        .zip(keyed_unions)
        .flat_map(|(any_of_table, union)| [any_of_table, union.into_table(schema)])
        .flatten();
    for (name, field) in &schema.node.properties {
        let usage = field.description.as_deref().and_then(parse_optional_usage);
        if let Some((tag, values)) =
            usage.filter(|(tag, _)| schema.node.properties.contains_key(*tag))
        {
            values.into_iter().for_each(|value| {
                tagged
                    .entry(tag)
                    .or_default()
                    .get_or_insert_variant(&value.into())
                    .fields
                    .push(name)
            });
        }
    }
    let fields = if tagged.is_empty() { BTreeMap::new() } else { schema.collect_fields() };
    let allowed = |tag| fields.get(tag).map_or(&[][..], MergedSchema::get_allowed_values);
    tagged
        .into_iter()
        .map(|(tag, variants)| variants.into_table(tag, allowed(tag)))
        .chain(untagged_tables)
        .collect()
}

/// A `oneOf` and the implications on its branches. In an untagged enum, a branch selects a variant
/// by its keys, and an implication contains the variant's constraints.
struct KeyedUnion<'a> {
    selectors: &'a [Schema],
    /// The keys that `selectors` test.
    selector_keys: HashSet<&'a str>,
    /// The constraints of each of `selectors`.
    consequences: Vec<Vec<&'a Schema>>,
    /// The constraints on the variants that have one of the keys.
    shared_consequences: Vec<(Vec<&'a str>, &'a Schema)>,
}

impl<'a> KeyedUnion<'a> {
    fn new(selectors: &'a [Schema]) -> Self {
        let key_tests =
            selectors.iter().flat_map(|selector| selector.any_of.iter().chain([selector]));
        KeyedUnion {
            selectors,
            selector_keys: key_tests.flat_map(|test| &test.required).map(String::as_str).collect(),
            consequences: vec![Vec::new(); selectors.len()],
            shared_consequences: Vec::new(),
        }
    }

    /// Adds `implication` if its condition selects variants of this union. Returns whether it does.
    fn add_implication(&mut self, implication: &Implication<'a>) -> bool {
        let &Implication { condition, consequence, .. } = implication;
        if self.selectors.len() < 2 {
            return false;
        }
        if let Some(index) = self.selectors.iter().position(|selector| selector == condition) {
            self.consequences[index].push(consequence);
            return true;
        }
        let Some(keys) = parse_key_test(condition)
            .filter(|keys| keys.iter().all(|key| self.selector_keys.contains(key)))
        else {
            return false;
        };
        self.shared_consequences.push((keys, consequence));
        true
    }

    fn into_table(self, schema: &MergedSchema) -> Option<UnionTable> {
        let merge_consequences = |(selector, mut consequences): (&'a Schema, Vec<&'a Schema>)| {
            // The required keys of the outermost branch name the row.
            consequences.sort_by_key(|consequence| consequence.required.is_empty());
            if consequences
                .first()
                .is_none_or(|first| first.required.is_empty() && !selector.required.is_empty())
            {
                consequences.insert(0, selector);
            }
            let mut merged = consequences[0].clone();
            merged.all_of.extend(consequences[1..].iter().copied().cloned());
            merged
        };
        let branches = self.selectors.iter().zip(self.consequences).map(merge_consequences);
        let mut table = build_union_table(schema, &Vec::from_iter(branches), true)?;
        table.variants.extend(self.shared_consequences.into_iter().map(|(keys, consequence)| {
            VariantRow {
                name: format!("any with {}", format_names(keys, "or")),
                requirements: schema.to_subject().describe_branch(consequence),
            }
        }));
        Some(table)
    }
}

/// The variants of one tag, in order of discovery.
#[derive(Default)]
struct TaggedUnion<'a> {
    values: Vec<Value>,
    variants: HashMap<Value, TaggedVariant<'a>>,
    /// The requirements on more than `MAX_CONSTRAINT_COPIES` tag values.
    shared_requirements: Vec<(&'a [Value], Vec<Phrase>)>,
}

#[derive(Default)]
struct TaggedVariant<'a> {
    requirements: Vec<Phrase>,
    fields: Vec<&'a str>,
}

impl<'a> TaggedUnion<'a> {
    fn get_or_insert_variant(&mut self, value: &Value) -> &mut TaggedVariant<'a> {
        self.variants.entry(value.clone()).or_insert_with(|| {
            self.values.push(value.clone());
            TaggedVariant::default()
        })
    }

    fn add_requirements(&mut self, values: &'a [Value], requirements: Vec<Phrase>) {
        let is_shared = values.len() > MAX_CONSTRAINT_COPIES;
        for value in values {
            let variant = self.get_or_insert_variant(value);
            variant.requirements.extend_from_slice(if is_shared { &[] } else { &requirements });
        }
        if is_shared && !requirements.is_empty() {
            self.shared_requirements.push((values, requirements));
        }
    }

    fn into_table(mut self, tag: &str, allowed: &[Value]) -> UnionTable {
        let values = if allowed.is_empty() { &self.values } else { allowed };
        let variants = values.iter().map(|tag_value| {
            let TaggedVariant { mut requirements, mut fields } =
                self.variants.remove(tag_value).unwrap_or_default();
            let required: HashSet<_> = requirements
                .iter()
                .flat_map(|phrase| &phrase.field_names)
                .map(String::as_str)
                .collect();
            fields.retain(|name| !required.contains(name));
            requirements.extend((!fields.is_empty()).then(|| {
                Phrase::from_predicate(format!("may have {}", format_names(fields, "and")))
            }));
            VariantRow { name: format_value(tag_value), requirements }
        });
        let other = allowed
            .is_empty()
            .then(|| VariantRow { name: "any other".into(), requirements: Vec::new() });
        let shared = self.shared_requirements.into_iter().map(|(values, requirements)| {
            let selected: HashSet<_> = values.iter().collect();
            let name =
                if !allowed.is_empty() && allowed.iter().all(|value| selected.contains(value)) {
                    "every variant".into()
                } else {
                    format_members(values)
                };
            VariantRow { name, requirements }
        });
        let variants = variants.chain(shared).chain(other).collect();
        UnionTable { introduction: describe_tag(tag), variants }
    }
}

fn describe_tag(tag: &str) -> String {
    format!("The field {} chooses one of these variants:", format_code(tag))
}

/// Builds the table for the `branches` of an `anyOf` or a `oneOf`, unless they only test the JSON
/// type.
fn build_union_table(
    schema: &MergedSchema,
    branches: &[Schema],
    is_exclusive: bool,
) -> Option<UnionTable> {
    if branches.len() < 2
        || AcceptedTypes::from_alternatives(branches, is_exclusive).is_type_test(schema.types)
    {
        return None;
    }
    let is_tag = |name: &&String| {
        branches
            .iter()
            .all(|branch| branch.properties.get(*name).and_then(describe_tag_values).is_some())
    };
    let tag = branches[0].properties.keys().find(is_tag);
    let subject = PhraseSubject { tag: tag.map(String::as_str), ..schema.to_subject() };
    let variants = branches.iter().zip(1..).map(|(branch, number)| {
        let types = schema.types & AcceptedTypes::from_schema(branch).partially;
        let name = describe_tag_values(tag.map_or(branch, |tag| &branch.properties[tag]))
            .unwrap_or_else(|| match &branch.required[..] {
                [] if types != schema.types => format_types(types),
                [] if types == JsonTypes::OBJECT && branch.not.is_some() => "otherwise".into(),
                [] => number.to_string(),
                required => format_names(required.iter().map(String::as_str), "and"),
            });
        VariantRow { name, requirements: subject.describe_branch(branch) }
    });
    let introduction = match tag {
        Some(tag) => describe_tag(tag),
        None => format!(
            "The value fits {} one of these variants:",
            if is_exclusive { "exactly" } else { "at least" }
        ),
    };
    Some(UnionTable { introduction, variants: variants.collect() })
}

/// Describes the values that the `enum` of `branch` allows or excludes, if it has one.
fn describe_tag_values(branch: &Schema) -> Option<String> {
    let describe_enum = |subschema: &Schema| {
        (!subschema.enum_.is_empty()).then(|| format_members(&subschema.enum_))
    };
    describe_enum(branch).or_else(|| Some(format!("not {}", describe_enum(branch.not.as_ref()?)?)))
}
