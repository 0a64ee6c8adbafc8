//! Builds the branch of an untagged enum that has an object variant.
//!
//! When an `anyOf` fails, the API server reports the closest branch, which may not be the intended
//! variant. So a key that only one variant declares selects that variant, and only that variant's
//! constraints can fail.
//!
//! The branch also rejects an object with the keys of two variants. A merge patch or a second field
//! manager adds keys and removes none. serde selects the first matching variant and ignores other
//! keys, so it would still deserialize the old variant.

use super::branch::Branch;
use super::key_exclusions::KeyExclusions;
use super::node::JoinedNode;
use crate::lower::model::json_shape::{JsonForm, JsonShape};
use crate::lower::model::object::{FieldDefault, Object};
use crate::lower::model::{MAX_SMALL_ENUM_VARIANTS, sort_and_dedup};
use crate::shape::JsonTypes;
use std::collections::BTreeMap;
use std::mem::take;

struct UntaggedVariant<'s> {
    shape: &'s JsonShape,
    branch: Branch<'s>,
    /// The sorted keys that no other variant declares.
    unique_keys: Vec<&'s str>,
    /// Whether every value of the variant has one of `unique_keys`.
    requires_unique_key: bool,
    /// In a large enum, a key of `unique_keys` that every value of the variant has. `KeyExclusions`
    /// selects the variant by it.
    selector_key: Option<&'s str>,
}

fn analyze_variants<'s>(
    shapes: &'s [JsonShape],
    branches: Vec<Branch<'s>>,
) -> Vec<UntaggedVariant<'s>> {
    let mut declaration_counts: BTreeMap<&str, usize> = BTreeMap::new();
    let mut has_catch_all = false;
    for shape in shapes {
        shape
            .list_keys()
            .into_iter()
            .for_each(|key| *declaration_counts.entry(key).or_default() += 1);
        shape
            .for_each_object(&mut |object| has_catch_all |= object.additional_properties.is_some());
    }
    let is_unique = |key: &str| !has_catch_all && declaration_counts[key] == 1;
    let requires_unique_key = |object: &Object| {
        object.fields.iter().any(|field| field.required && is_unique(&field.name))
            || object
                .groups
                .iter()
                .any(|group| group.required && group.names.iter().all(|name| is_unique(name)))
    };
    let find_selector_key = |shape: &'s JsonShape| match &shape.form {
        JsonForm::Object(object) if shapes.len() > MAX_SMALL_ENUM_VARIANTS => {
            let field =
                object.fields.iter().find(|field| field.required && is_unique(&field.name))?;
            Some(&*field.name)
        }
        _ => None,
    };
    let describe = |(shape, branch): (&'s JsonShape, _)| UntaggedVariant {
        shape,
        branch,
        unique_keys: shape.list_keys().into_iter().filter(|key| is_unique(key)).collect(),
        requires_unique_key: shape.get_json_types() == JsonTypes::OBJECT
            && !shape.has_matching_object(&|object| !requires_unique_key(object)),
        selector_key: find_selector_key(shape),
    };
    shapes.iter().zip(branches).map(describe).collect()
}

/// Builds the `anyOf` of `branches`, with the `required` and `properties` of the only object
/// variant moved to the top level, because those keywords ignore other JSON types. `is_object` is
/// the type test in `branches[object_index]`.
fn hoist_object_variant<'s>(
    mut branches: Vec<Branch<'s>>,
    object_index: usize,
    is_object: Branch<'s>,
) -> Branch<'s> {
    let mut remainder = std::mem::replace(&mut branches[object_index], is_object.clone());
    remainder.junctors.retain(|junctor| !is_object.junctors.contains(junctor));
    let mut hoisted = Branch {
        required: take(&mut remainder.required),
        properties: take(&mut remainder.properties),
        ..Branch::default()
    };
    hoisted.and(Branch::any_of(branches));
    hoisted.and(remainder.into_implication(is_object));
    hoisted
}

impl<'s> JoinedNode<'s> {
    /// Builds the branch of an untagged enum with the variants `shapes`. `branches` has the branch
    /// of each variant, and `known_types` are the JSON types that the value may have.
    pub fn build_untagged_branch(
        &self,
        shapes: &'s [JsonShape],
        branches: Vec<Branch<'s>>,
        known_types: JsonTypes,
    ) -> Branch<'s> {
        let is_object = Branch::build_type_test(JsonTypes::OBJECT, known_types);
        let may_be_object =
            |shape: &JsonShape| shape.get_json_types().intersects(JsonTypes::OBJECT);
        if shapes.iter().filter(|shape| may_be_object(shape)).count() == 1 {
            return match shapes.iter().position(|shape| shape.get_json_types() == JsonTypes::OBJECT)
            {
                Some(object_index) => hoist_object_variant(branches, object_index, is_object),
                None => Branch::any_of(branches),
            };
        }
        let mut variants = analyze_variants(shapes, branches);
        let mut branch = self.reject_keys_of_other_variants(&mut variants);
        let has_any_key = |keys: Vec<&'s str>| {
            let mut test = Branch::from_any_required_key(keys);
            test.and(is_object.clone());
            test
        };
        let mut selectors = Vec::new();
        for variant in variants.iter().filter(|variant| !variant.unique_keys.is_empty()) {
            let selector = has_any_key(variant.unique_keys.clone());
            if variant.branch != selector {
                branch.append(variant.branch.clone().into_implication(selector.clone()));
            }
            selectors.push(selector);
        }
        let unselected: Vec<_> =
            variants.iter().filter(|variant| !variant.requires_unique_key).collect();
        if !unselected.is_empty() {
            let mut matches_unselected =
                Branch::any_of(unselected.iter().map(|variant| variant.branch.clone()).collect());
            if !selectors.is_empty()
                && unselected.iter().any(|variant| may_be_object(variant.shape))
            {
                let unique_keys =
                    variants.iter().flat_map(|variant| variant.unique_keys.iter().copied());
                matches_unselected.and(has_any_key(unique_keys.collect()).negate());
            }
            selectors.push(matches_unselected);
        }
        branch.and(Branch::one_of(selectors));
        branch
    }

    /// Builds the branch that rejects an object which matches one of `variants` and has a key that
    /// only a later one declares. In a large enum, the `deny_unknown_fields` tests also move from
    /// the branches of `variants` into the result.
    fn reject_keys_of_other_variants(&self, variants: &mut [UntaggedVariant<'s>]) -> Branch<'s> {
        let unique_keys = sort_and_dedup(
            variants.iter().flat_map(|variant| variant.unique_keys.iter().copied()).collect(),
        );
        let mut unknown_keys = KeyExclusions::default();
        let mut later_keys = KeyExclusions::default();
        let mut pairwise_indices = Vec::new();
        // An object may match both a variant without a required unique key and a later variant.
        let mut may_match_earlier = false;
        let is_large = variants.len() > MAX_SMALL_ENUM_VARIANTS;
        for (index, variant) in variants.iter_mut().enumerate() {
            if variant.selector_key.is_some() {
                unknown_keys.extract_allowlists(index, &mut variant.branch);
            }
            let is_exclusive = variant.selector_key.is_some() && !may_match_earlier;
            if is_large {
                later_keys.add_untagged_variant(self, index, variant.shape, is_exclusive);
            }
            pairwise_indices.extend((!is_exclusive).then_some(index));
            may_match_earlier |=
                !variant.requires_unique_key && !variant.shape.list_keys().is_empty();
        }
        let mut branch = self.reject_later_keys_pairwise(variants, pairwise_indices, &unique_keys);
        for mut exclusions in [unknown_keys, later_keys] {
            // The `oneOf` rejects the unique keys of two variants.
            exclusions.remove_keys(&unique_keys);
            branch.append(exclusions.into_branch(&|indices| {
                let keys = indices.iter().filter_map(|index| variants[*index].selector_key);
                Branch::from_any_required_key(keys)
            }));
        }
        branch
    }

    /// Builds one branch for each of `indices`, which lists the keys of the later `variants`.
    /// `unique_keys` has the sorted unique keys of all `variants`.
    fn reject_later_keys_pairwise(
        &self,
        variants: &[UntaggedVariant<'s>],
        indices: Vec<usize>,
        unique_keys: &[&str],
    ) -> Branch<'s> {
        let mut combined = Branch::default();
        for index in indices {
            let current = &variants[index];
            let variant = current.shape;
            // The serialized form of a later variant must be accepted, even if it also matches the
            // branch of `variant`.
            let is_distinguishable = |later: &&JsonShape| {
                variant.requires_key_absent_from(later)
                    || variant.is_fully_validated_by_schema()
                        && !has_default_for_required_key(later, variant)
            };
            let later: Vec<&JsonShape> = variants[index + 1..]
                .iter()
                .map(|later| later.shape)
                .filter(is_distinguishable)
                .collect();
            // The `oneOf` rejects the unique keys of two variants.
            let rejected_keys = if current.requires_unique_key { unique_keys } else { &[] };
            let Some((mut mixed_keys_test, keys)) =
                self.build_unread_key_test(&[variant], &later, rejected_keys)
            else {
                continue;
            };
            mixed_keys_test.and(current.branch.clone());
            for earlier in variants[..index]
                .iter()
                .filter(|earlier| !(earlier.requires_unique_key && current.requires_unique_key))
            {
                if keys.iter().any(|key| earlier.shape.reads_key(key)) {
                    mixed_keys_test.and(earlier.branch.clone().negate());
                }
            }
            combined.and(mixed_keys_test.negate());
        }
        combined
    }

    /// Builds a branch that matches an object with a key, at any depth, that one of `later`
    /// declares and none of `current` does. Also returns the top-level keys that the branch tests.
    /// Skips `ignored_keys`, which must be sorted.
    fn build_unread_key_test(
        &self,
        current: &[&'s JsonShape],
        later: &[&'s JsonShape],
        ignored_keys: &[&str],
    ) -> Option<(Branch<'s>, Vec<&'s str>)> {
        if self.is_unchecked
            || !current.iter().any(|shape| shape.get_json_types().intersects(JsonTypes::OBJECT))
        {
            return None;
        }
        let (mut tests, mut keys) = (Vec::new(), Vec::new());
        for key in JsonShape::list_all_keys(later) {
            let test = match self.get_varying_property(key) {
                _ if ignored_keys.binary_search(&key).is_ok() => None,
                _ if !current.iter().any(|shape| shape.reads_key(key)) => {
                    // A variant that rejects unknown keys does not match an object with `key`.
                    current
                        .iter()
                        .any(|shape| shape.ignores_unknown_keys())
                        .then(|| Branch::from_required_key(key))
                }
                Some(node) => {
                    let values = |shapes| JsonShape::list_all_key_values(shapes, key);
                    // The double negation makes a missing or null `key` fail the test.
                    node.build_unread_key_test(&values(current), &values(later), &[]).map(
                        |(test, _)| {
                            Branch { properties: vec![(key, test.negate())], ..Branch::default() }
                                .negate()
                        },
                    )
                }
                _ => None,
            };
            keys.extend(test.is_some().then_some(key));
            tests.extend(test);
        }
        if tests.is_empty() {
            return None;
        }
        let mut test = Branch::any_of(tests);
        test.and(self.build_object_test());
        Some((test, keys))
    }
}

/// Whether `later` has a default, at any depth, for a key that `earlier` requires. serde then
/// writes that key.
fn has_default_for_required_key(later: &JsonShape, earlier: &JsonShape) -> bool {
    let mut has_default = false;
    later.for_each_object(&mut |object| {
        earlier.for_each_object(&mut |other| {
            has_default |= object.fields.iter().any(|field| {
                other.get_field(&field.name).is_some_and(|same_key| {
                    same_key.required && field.default != FieldDefault::None
                        || has_default_for_required_key(&field.shape, &same_key.shape)
                })
            });
        });
    });
    has_default
}
