//! Builds a list that satisfies a set of conditions.

use super::neighbors::generate_neighbors;
use super::{AtomicCondition, Solver, SolverError, SolverResult, compute_size_range};
use crate::solver::formula::{Formula, ItemIdentity, Predicate, get_item_identity};
use crate::solver::schema_node::SchemaNode;
use serde_json::Value;
use std::collections::HashSet;
use structural_schema_types::server::MAX_REQUEST_BYTES;

/// The maximum number of items in a list that is cheap to copy. A proof builds no longer list.
pub(crate) const MAX_SHORT_LIST_ITEMS: usize = 2048;

/// The conditions on a list, grouped by kind.
#[derive(Default)]
struct ListConstraints<'c> {
    every_item: Vec<Formula>,
    min_counts: Vec<(usize, Formula)>,
    exclusive_max_counts: Vec<(usize, Formula)>,
    /// The key sets in which all items must differ.
    unique_keys: Vec<&'c [String]>,
    /// The key sets in which two items must be equal.
    duplicate_keys: Vec<&'c [String]>,
}

/// The items built so far, and their identities for each set of unique keys.
struct ListBuilder<'c> {
    values: Vec<Value>,
    used_identities: Vec<(&'c [String], HashSet<ItemIdentity>)>,
}

impl<'s> Solver<'s> {
    pub(super) fn build_list(
        &self,
        node: SchemaNode<'s>,
        conditions: &[AtomicCondition<'s>],
    ) -> SolverResult<Value> {
        let (arena, item, sizes, constraints) = (
            &self.arena,
            node.get_items(),
            compute_size_range(conditions)?,
            ListConstraints::new(conditions),
        );
        let any_item = arena.build_conjunction(constraints.every_item.iter().copied());
        let is_impossible = |formula| {
            self.find_present_value(item, arena.build_conjunction([any_item, formula]))
                == Err(SolverError::Unsatisfiable)
        };
        let min_length = constraints
            .min_counts
            .iter()
            .map(|(count, _)| *count)
            .chain(constraints.duplicate_keys.iter().map(|_| 2));
        let min_length = min_length.fold(*sizes.start(), usize::max);
        let contradicts = |(count, required): &(usize, Formula)| {
            let mut limits =
                constraints.exclusive_max_counts.iter().filter(|(limit, _)| limit <= count);
            is_impossible(*required)
                || limits.any(|(_, limited)| {
                    is_impossible(arena.build_conjunction([*required, !*limited]))
                })
        };
        let implies_duplicate = |duplicate_keys: &[String], unique_keys: &[String]| {
            duplicate_keys.is_empty()
                || !unique_keys.is_empty()
                    && unique_keys.iter().all(|key| duplicate_keys.contains(key))
        };
        // An item occupies at least two bytes of a request.
        if min_length > (*sizes.end()).min(MAX_REQUEST_BYTES / 2)
            || min_length > 0 && is_impossible(Formula::TRUE)
            || constraints.min_counts.iter().any(contradicts)
            || *sizes.end() == 1
                && !constraints.min_counts.is_empty()
                && is_impossible(arena.build_conjunction(
                    constraints.min_counts.iter().map(|constraint| constraint.1),
                ))
            || constraints.duplicate_keys.iter().any(|duplicate_keys| {
                constraints
                    .unique_keys
                    .iter()
                    .any(|unique_keys| implies_duplicate(duplicate_keys, unique_keys))
            })
        {
            return Err(SolverError::Unsatisfiable);
        }
        // A proof needs no value, so it does not spend memory on a long one.
        (!self.is_proof_mode() || min_length <= MAX_SHORT_LIST_ITEMS)
            .ok_or(SolverError::Unknown)?;
        arena.budget.consume_steps(min_length).ok_or(SolverError::Unknown)?;

        let mut items = ListBuilder {
            values: Vec::new(),
            used_identities: constraints
                .unique_keys
                .iter()
                .map(|keys| (*keys, HashSet::new()))
                .collect(),
        };
        for formula in self.plan_items(
            item,
            any_item,
            &constraints,
            min_length.saturating_sub(constraints.duplicate_keys.len()),
        ) {
            // If no valid item differs from the earlier ones, no list of `min_length` exists.
            let is_exhaustive = formula == any_item
                && constraints.unique_keys.len() == 1
                && items.values.len() < min_length;
            let next = self.build_next_item(item, formula, &items);
            items.push_item(
                next.map_err(|error| if is_exhaustive { error } else { SolverError::Unknown })?,
            );
        }
        for keys in &constraints.duplicate_keys {
            let first = items.values.first().ok_or(SolverError::Unknown)?;
            let duplicate = self.build_next_item(
                item,
                arena.build_conjunction([any_item, self.build_key_equality(keys, first)]),
                &items,
            );
            items.push_item(duplicate.map_err(|_| SolverError::Unknown)?);
        }
        if items.values.len() > *sizes.end() {
            Err(SolverError::Unknown)
        } else {
            Ok(items.values.into())
        }
    }

    /// Returns a formula for each item. One item satisfies as many of `constraints` as possible.
    fn plan_items(
        &self,
        item: SchemaNode<'s>,
        any_item: Formula,
        constraints: &ListConstraints,
        size: usize,
    ) -> Vec<Formula> {
        let try_conjunction = |left, right| {
            Some(self.arena.build_conjunction([left, right]))
                .filter(|try_conjunction| self.find_present_value(item, *try_conjunction).is_ok())
        };
        let mut plan: Vec<Formula> = Vec::new();
        for &(count, required) in &constraints.min_counts {
            let shared = plan
                .iter_mut()
                .filter_map(|planned| {
                    try_conjunction(*planned, required)
                        .map(|try_conjunction| *planned = try_conjunction)
                })
                .take(count)
                .count();
            plan.extend(vec![self.arena.build_conjunction([any_item, required]); count - shared]);
        }
        plan.resize(plan.len().max(size), any_item);
        for (_, limited) in &constraints.exclusive_max_counts {
            plan.iter_mut().for_each(|planned| {
                *planned = try_conjunction(*planned, !*limited).unwrap_or(*planned)
            });
        }
        plan
    }

    /// Builds an item that satisfies `formula`, and that duplicates none of `earlier` in a unique
    /// key.
    fn build_next_item(
        &self,
        node: SchemaNode<'s>,
        formula: Formula,
        earlier: &ListBuilder,
    ) -> SolverResult<Value> {
        let mut item = self.find_present_value(node, formula)?;
        for (keys, used_identities) in &earlier.used_identities {
            let is_new = |item: &Value| !used_identities.contains(&get_item_identity(keys, item));
            let is_usable = |item: &Value| {
                is_new(item)
                    && self.arena.may_satisfy(formula, Some(item))
                    && self.is_storable(node, item)
            };
            if !is_new(&item) {
                item = generate_neighbors(&item, keys, earlier.values.len())
                    .into_iter()
                    .find(is_usable)
                    .unwrap_or(item);
            }
        }
        if earlier.used_identities.iter().all(|(keys, used_identities)| {
            !used_identities.contains(&get_item_identity(keys, &item))
        }) {
            return Ok(item);
        }
        let differs = earlier.used_identities.iter().flat_map(|(keys, _)| {
            earlier.values.iter().map(|other| !self.build_key_equality(keys, other))
        });
        self.find_present_value(node, self.arena.build_conjunction(differs.chain([formula])))
    }

    /// Builds "an item equals `other` in `keys`", or entirely if `keys` is empty.
    fn build_key_equality(&self, keys: &[String], other: &Value) -> Formula {
        let arena = &self.arena;
        match keys {
            [] => arena.build_equals(other),
            _ => {
                arena.build_conjunction(keys.iter().map(|key| {
                    arena.build_field(key, arena.build_equals_or_missing(other.get(key)))
                }))
            }
        }
    }
}

impl<'c> ListConstraints<'c> {
    fn new(conditions: &'c [AtomicCondition]) -> Self {
        let mut constraints = ListConstraints::default();
        for condition in conditions {
            match (&*condition.predicate, condition.is_positive) {
                (Predicate::Items(count, formula), true) => {
                    constraints.min_counts.push((*count, *formula))
                }
                (Predicate::Items(1, formula), false) => constraints.every_item.push(!*formula),
                (Predicate::Items(count, formula), false) => {
                    constraints.exclusive_max_counts.push((*count, *formula))
                }
                (Predicate::HasDuplicates(keys), true) => constraints.duplicate_keys.push(keys),
                (Predicate::HasDuplicates(keys), false) => constraints.unique_keys.push(keys),
                _ => {}
            }
        }
        constraints
    }
}

impl ListBuilder<'_> {
    fn push_item(&mut self, item: Value) {
        for (keys, used_identities) in &mut self.used_identities {
            used_identities.insert(get_item_identity(keys, &item));
        }
        self.values.push(item);
    }
}
