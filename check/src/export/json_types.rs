//! Computes the JSON types that a schema accepts, excluding null.
//!
//! A branch may not have a `type`, so generators test for one with contradictory bounds such as
//! `minItems: 1, maxItems: 0`, which reject every list and nothing else.

use serde_json::Value;
use std::ops::BitOr;
pub(super) use structural_schema_types::JsonTypes;
use structural_schema_types::Schema;

/// The JSON types that a schema accepts partially and fully.
#[derive(Clone, Copy)]
pub(super) struct AcceptedTypes {
    /// The types of which the schema may accept at least one value.
    pub partially: JsonTypes,
    /// The types of which the schema accepts every value.
    pub fully: JsonTypes,
}

impl AcceptedTypes {
    pub fn from_schema(schema: &Schema) -> Self {
        let mut accepted = Self::from_own_keywords(schema);
        let alternatives = [(&schema.any_of, false), (&schema.one_of, true)].into_iter();
        let alternatives = alternatives.filter(|(branches, _)| !branches.is_empty());
        let alternatives = alternatives
            .map(|(branches, is_exclusive)| Self::from_alternatives(branches, is_exclusive));
        let negated = schema
            .not
            .as_deref()
            .map(Self::from_schema)
            .map(|not| AcceptedTypes { partially: !not.fully, fully: !not.partially });
        for other in schema.all_of.iter().map(Self::from_schema).chain(alternatives).chain(negated)
        {
            accepted = AcceptedTypes {
                partially: accepted.partially & other.partially,
                fully: accepted.fully & other.fully,
            };
        }
        accepted
    }

    pub fn from_alternatives(branches: &[Schema], is_exclusive: bool) -> Self {
        let (mut partially, mut fully, mut overlapping) =
            (JsonTypes::NONE, JsonTypes::NONE, JsonTypes::NONE);
        for branch in branches.iter().map(Self::from_schema) {
            overlapping = overlapping | (partially & branch.partially);
            (partially, fully) = (partially | branch.partially, fully | branch.fully);
        }
        AcceptedTypes { partially, fully: fully & !overlapping.only_if(is_exclusive) }
    }

    /// Whether, for values of `types`, acceptance depends only on the type.
    pub fn is_type_test(self, types: JsonTypes) -> bool {
        self.partially & types == self.fully & types
    }

    pub fn from_own_keywords(schema: &Schema) -> Self {
        fn classify_bounds<T: PartialOrd>(
            types: JsonTypes,
            min: Option<T>,
            max: Option<T>,
        ) -> (JsonTypes, JsonTypes) {
            (
                types.only_if(min.is_some() || max.is_some()),
                types.only_if(min.zip(max).is_some_and(|(min, max)| min > max)),
            )
        }
        let ranges = [
            classify_bounds(JsonTypes::NUMBER, schema.minimum, schema.maximum),
            classify_bounds(JsonTypes::STRING, schema.min_length, schema.max_length),
            classify_bounds(JsonTypes::LIST, schema.min_items, schema.max_items),
            classify_bounds(JsonTypes::OBJECT, schema.min_properties, schema.max_properties),
        ];
        let (mut limited, mut rejected) = (JsonTypes::NONE, !JsonTypes::from_schema(schema));
        for (limits, rejected_types) in ranges {
            (limited, rejected) = (limited | limits, rejected | rejected_types);
        }
        match schema.multiple_of {
            Some(1.0) => rejected = rejected | JsonTypes::FRACTION,
            factor => limited = limited | JsonTypes::NUMBER.only_if(factor.is_some()),
        }
        if !schema.enum_.is_empty() {
            rejected = rejected
                | !schema
                    .enum_
                    .iter()
                    .map(JsonTypes::from_value)
                    .fold(JsonTypes::NONE, BitOr::bitor);
            let has_booleans =
                [true, false].iter().all(|flag| schema.enum_.contains(&Value::Bool(*flag)));
            limited = limited | !JsonTypes::BOOLEAN.only_if(has_booleans);
        }
        let has_members = !schema.required.is_empty() || !schema.properties.is_empty();
        limited = limited
            | JsonTypes::STRING.only_if(schema.pattern.is_some() || schema.format.is_some())
            | JsonTypes::LIST.only_if(schema.items.is_some())
            | JsonTypes::OBJECT.only_if(has_members || schema.additional_properties.is_some());
        AcceptedTypes { partially: !rejected, fully: !(rejected | limited) }
    }
}
