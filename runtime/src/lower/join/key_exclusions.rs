//! Rejects the keys of other variants in a large enum, with one implication per key.
//!
//! A branch per variant that lists the keys of all other variants has quadratic size. The
//! equivalent inverse, "this key is absent, or a variant that declares it is selected", is linear.
//! It requires that a tag or a key selects at most one variant.

use super::branch::{Branch, BranchJunctor};
use super::node::JoinedNode;
use crate::lower::model::json_shape::JsonShape;
use crate::shape::JsonTypes;
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum PathSegment<'s> {
    Property(&'s str),
    Items,
}

/// Builds a branch that matches if one of the variants at these indices is selected.
type SelectorBuilder<'a, 's> = &'a dyn Fn(&[usize]) -> Branch<'s>;

/// The keys that each variant rejects, by the path from the enum to the object that has them.
#[derive(Default)]
pub(crate) struct KeyExclusions<'s>(BTreeMap<Vec<PathSegment<'s>>, ObjectExclusions<'s>>);

#[derive(Default)]
struct ObjectExclusions<'s> {
    /// The indices of the variants that reject keys in this object, ascending.
    variants: Vec<usize>,
    keys: BTreeMap<&'s str, KeyExclusion>,
    /// The branch that accepts only objects. It is empty if the value is always an object.
    type_test: Branch<'s>,
}

/// The variants up to `last_index` reject the key, except those in `declaring`.
#[derive(Default)]
struct KeyExclusion {
    last_index: usize,
    /// The indices of the variants that declare the key: an ascending subset of
    /// `ObjectExclusions::variants`.
    declaring: Vec<usize>,
}

impl<'s> KeyExclusions<'s> {
    /// Moves the allowlists that `branch` applies unconditionally into `self`. `branch` belongs to
    /// the variant at `index`, which must be greater than in the previous call.
    pub fn extract_allowlists(&mut self, index: usize, branch: &mut Branch<'s>) {
        self.extract_allowlists_at(&[], index, branch);
    }

    fn extract_allowlists_at(
        &mut self,
        path: &[PathSegment<'s>],
        index: usize,
        branch: &mut Branch<'s>,
    ) {
        branch.junctors.retain(|junctor| {
            let BranchJunctor::OnlyKeys { allowed, declared } = junctor else { return true };
            let object = self.0.entry(path.to_vec()).or_default();
            if object.variants.last() == Some(&index) {
                return true;
            }
            if object.variants.is_empty() {
                let create = || KeyExclusion { last_index: usize::MAX, declaring: Vec::new() };
                object.keys.extend(declared.iter().map(|key| (*key, create())));
            }
            object.add_variant(index, allowed);
            false
        });
        let mut extract = |segment, child: &mut Branch<'s>| {
            self.extract_allowlists_at(&[path, &[segment]].concat(), index, child);
            !child.is_empty()
        };
        branch.properties.retain_mut(|(name, child)| extract(PathSegment::Property(name), child));
        branch.items.retain_mut(|child| extract(PathSegment::Items, child));
    }

    /// Makes earlier variants reject the keys of `shape`, at any depth. `shape` is the untagged
    /// variant at `index` of `node`. If `rejects_later_keys`, that variant rejects the keys that
    /// later calls add.
    pub fn add_untagged_variant(
        &mut self,
        node: &JoinedNode<'s>,
        index: usize,
        shape: &'s JsonShape,
        rejects_later_keys: bool,
    ) {
        let mut pending = vec![(Vec::new(), node, vec![shape])];
        while let Some((path, node, shapes)) = pending.pop() {
            if node.is_unchecked {
                continue;
            }
            let keys = JsonShape::list_all_keys(&shapes);
            let object = self.0.entry(path.clone()).or_default();
            object.type_test = node.build_object_test();
            keys.iter().for_each(|key| object.keys.entry(key).or_default().last_index = index);
            let mut has_catch_all = false;
            for shape in &shapes {
                shape.for_each_object(&mut |part| {
                    has_catch_all |= part.additional_properties.is_some()
                });
            }
            // The branch of a variant with `deny_unknown_fields` rejects these keys already.
            let ignores_keys = shapes.iter().any(|shape| shape.ignores_unknown_keys());
            if rejects_later_keys && ignores_keys && !has_catch_all {
                object.add_variant(index, &keys);
            }
            for key in keys {
                if let Some(child) = node.get_varying_property(key) {
                    let path = [&path[..], &[PathSegment::Property(key)]].concat();
                    pending.push((path, child, JsonShape::list_all_key_values(&shapes, key)));
                }
            }
        }
    }

    /// Removes `keys` from the exclusions of the enum's own object, because another branch rejects
    /// them.
    pub fn remove_keys(&mut self, keys: &[&'s str]) {
        if let Some(object) = self.0.get_mut(&[][..]) {
            keys.iter().for_each(|key| _ = object.keys.remove(key));
        }
    }

    pub fn into_branch(self, build_selector: SelectorBuilder<'_, 's>) -> Branch<'s> {
        let mut branch = Branch::default();
        for (path, object) in &self.0 {
            let reject_keys = |keys| {
                let mut has_key = Branch::from_any_required_key(keys);
                has_key.and(object.type_test.clone());
                path.iter().rev().fold(has_key.negate(), |child, segment| match segment {
                    PathSegment::Property(name) => {
                        Branch { properties: vec![(name, child)], ..Branch::default() }
                    }
                    PathSegment::Items => Branch { items: vec![child], ..Branch::default() },
                })
            };
            let keys = object.keys.iter().map(|(key, exclusion)| (*key, exclusion)).collect();
            branch.append(build_range_branch(&object.variants, keys, &reject_keys, build_selector));
        }
        branch
    }
}

impl ObjectExclusions<'_> {
    fn add_variant(&mut self, index: usize, declared_keys: &[&str]) {
        self.variants.push(index);
        for key in declared_keys {
            if let Some(exclusion) = self.keys.get_mut(*key) {
                exclusion.declaring.push(index);
            }
        }
    }
}

/// Builds the branch that makes `variants` reject `keys`. A key whose `last_index` is inside the
/// range of `variants` is passed to both halves of that range, so it occurs O(log n) times.
fn build_range_branch<'s>(
    variants: &[usize],
    keys: Vec<(&'s str, &KeyExclusion)>,
    reject_keys: &dyn Fn(Vec<&'s str>) -> Branch<'s>,
    build_selector: SelectorBuilder<'_, 's>,
) -> Branch<'s> {
    let (Some(&first), Some(&last)) = (variants.first(), variants.last()) else {
        return Branch::default();
    };
    let mut keys_by_declaring: BTreeMap<&[usize], Vec<&str>> = BTreeMap::new();
    let mut partial_keys = Vec::new();
    for (key, exclusion @ KeyExclusion { last_index, declaring }) in keys {
        let start = declaring.partition_point(|index| *index < first);
        let declaring = &declaring[start..declaring.partition_point(|index| *index <= last)];
        if *last_index < first || declaring.len() == variants.len() {
            continue;
        }
        if *last_index < last {
            partial_keys.push((key, exclusion));
        } else {
            keys_by_declaring.entry(declaring).or_default().push(key);
        }
    }
    let mut rejections = Branch::default();
    for (declaring, keys) in keys_by_declaring {
        rejections.append(match declaring {
            [] => reject_keys(keys),
            _ => reject_keys(keys).into_implication(build_selector(declaring).negate()),
        });
    }
    let mut branch = rejections.into_implication(build_selector(variants));
    if !partial_keys.is_empty() {
        for half in variants.chunks(variants.len().div_ceil(2)) {
            let keys = partial_keys.clone();
            branch.append(build_range_branch(half, keys, reject_keys, build_selector));
        }
    }
    branch
}

impl<'s> JoinedNode<'s> {
    /// Builds a branch that accepts only objects. It is empty if the node's `type` ensures that.
    pub fn build_object_test(&self) -> Branch<'s> {
        let known_types = if self.types == JsonTypes::OBJECT { self.types } else { JsonTypes::ALL };
        Branch::build_type_test(JsonTypes::OBJECT, known_types)
    }

    /// Returns the property `key`, if variants give it different shapes and a branch may test it.
    pub fn get_varying_property(&self, key: &str) -> Option<&JoinedNode<'s>> {
        self.get_property(key)
            .filter(|node| key != "metadata" && node.common_shape.is_none() && !node.is_any_json)
    }
}
