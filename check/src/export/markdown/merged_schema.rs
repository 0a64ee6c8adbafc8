//! A node merged with the branches that unconditionally apply to it.

use super::phrases::PhraseSubject;
use crate::export::json_types::{AcceptedTypes, JsonTypes};
use serde_json::Value;
use std::collections::BTreeMap;
use structural_schema_types::Schema;

pub(super) struct MergedSchema<'a> {
    pub node: &'a Schema,
    /// `node`, followed by the branches of its `allOf` and the matching subschemas of its
    /// ancestors' `allOf`.
    pub parts: Vec<&'a Schema>,
    pub types: JsonTypes,
}

impl<'a> MergedSchema<'a> {
    pub fn new(node: &'a Schema, inherited: impl IntoIterator<Item = &'a Schema>) -> Self {
        let mut parts: Vec<_> = [node].into_iter().chain(inherited).collect();
        let types = parts
            .iter()
            .fold(JsonTypes::ALL, |types, part| types & AcceptedTypes::from_schema(part).partially);
        let mut next = 0;
        while let Some(part) = parts.get(next).copied() {
            let only_branches =
                [&part.any_of, &part.one_of].into_iter().filter(|branches| branches.len() == 1);
            parts.extend(part.all_of.iter().chain(only_branches.flatten()));
            next += 1;
        }
        MergedSchema { node, parts, types }
    }

    pub fn to_subject(&self) -> PhraseSubject<'a> {
        PhraseSubject { node: Some(self.node), types: self.types, tag: None }
    }

    /// Returns the members of the `enum`, or an empty slice if there is none.
    pub fn get_allowed_values(&self) -> &'a [Value] {
        self.parts
            .iter()
            .map(|part| &part.enum_[..])
            .find(|values| !values.is_empty())
            .unwrap_or_default()
    }

    pub fn collect_fields(&self) -> BTreeMap<&'a str, MergedSchema<'a>> {
        let mut inherited: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for (name, subschema) in self.parts[1..].iter().flat_map(|part| &part.properties) {
            inherited.entry(name).or_default().push(subschema);
        }
        let fields = self.node.properties.iter().map(|(name, field)| (name.as_str(), field));
        fields
            .map(|(name, field)| {
                (name, MergedSchema::new(field, inherited.remove(name).unwrap_or_default()))
            })
            .collect()
    }

    pub fn get_items(&self) -> Option<MergedSchema<'a>> {
        Some(MergedSchema::new(
            self.node.items.as_deref()?,
            self.parts[1..].iter().filter_map(|part| part.items.as_deref()),
        ))
    }

    pub fn get_values(&self) -> Option<MergedSchema<'a>> {
        Some(MergedSchema::new(self.node.values()?, []))
    }
}
