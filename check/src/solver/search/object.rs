//! Builds an object or a map that satisfies a set of conditions.

use super::neighbors::generate_neighbors;
use super::{AtomicCondition, Solver, SolverError, SolverResult, compute_size_range};
use crate::solver::formula::{Formula, Predicate};
use crate::solver::schema_node::SchemaNode;
use serde_json::{Map, Value};
use std::collections::{BTreeMap, BTreeSet};

/// A formula about a key, and one about its value.
type EntryFormulas = (Formula, Formula);

struct ObjectBuilder<'a, 's> {
    solver: &'a Solver<'s>,
    node: SchemaNode<'s>,
    /// The formula for each field that the conditions name.
    fields: BTreeMap<&'a str, Formula>,
    forbidden_entries: Vec<EntryFormulas>,
    object: Map<String, Value>,
}

impl<'s> Solver<'s> {
    pub(super) fn build_object(
        &self,
        node: SchemaNode<'s>,
        conditions: &[AtomicCondition<'s>],
    ) -> SolverResult<Value> {
        let sizes = compute_size_range(conditions)?;
        let entries = |is_positive| {
            conditions.iter().filter_map(move |condition| match *condition.predicate {
                Predicate::Entry(key, value) if condition.is_positive == is_positive => {
                    Some((key, value))
                }
                _ => None,
            })
        };
        let fields = self.group_by_field(conditions).into_iter().collect();
        let mut builder = ObjectBuilder {
            solver: self,
            node,
            fields,
            forbidden_entries: entries(false).collect(),
            object: Map::new(),
        };
        // The solver omits a field whenever possible, so this loop adds only the necessary ones.
        for name in builder.fields.keys() {
            let value =
                self.solve_formula(node.get_field(name), builder.build_field_formula(name))?;
            builder.object.extend(value.map(|value| (name.to_string(), value)));
        }
        if builder.object.len() > *sizes.end() {
            return Err(SolverError::Unsatisfiable);
        }
        let can_add_key = builder.object.len() < *sizes.end();
        let required_entries: Vec<_> = entries(true)
            .map(|entry| {
                builder.build_entry(entry, can_add_key).map(|entry| builder.object.extend([entry]))
            })
            .collect();
        if required_entries.contains(&Err(SolverError::Unsatisfiable)) {
            return Err(SolverError::Unsatisfiable);
        }
        required_entries.into_iter().collect::<SolverResult<()>>()?;
        builder.grow_to_size(*sizes.start())?;
        if builder.object.len() > *sizes.end() {
            Err(SolverError::Unknown)
        } else {
            Ok(builder.object.into())
        }
    }
}

impl<'a, 's> ObjectBuilder<'a, 's> {
    /// Builds the conjunction of all conditions on the field `name`.
    fn build_field_formula(&self, name: &str) -> Formula {
        let arena = &self.solver.arena;
        let restrictions = self.forbidden_entries.iter().filter_map(|(key, value)| {
            match arena.evaluate_formula(*key, Some(&name.into())) {
                Some(true) => Some(arena.build_implication(arena.build_is_present(), !*value)),
                _ => None,
            }
        });
        arena.build_conjunction(restrictions.chain(self.fields.get(name).copied()))
    }

    /// Returns the keys that the schema or a condition names.
    fn collect_known_keys(&self) -> BTreeSet<&'a str> {
        self.node.iter_field_names().chain(self.fields.keys().copied()).collect()
    }

    fn build_named_entry(&self, name: &str, value: Formula) -> SolverResult<(String, Value)> {
        let field = self.node.get_field(name).ok_or(SolverError::Unsatisfiable)?;
        Ok((
            name.into(),
            self.solver.find_present_value(
                field,
                self.solver.arena.build_conjunction([self.build_field_formula(name), value]),
            )?,
        ))
    }

    /// Builds an entry that satisfies `key` and `value`. Unless `can_add_key`, its key must already
    /// be in the object.
    fn build_entry(
        &self,
        (key, value): EntryFormulas,
        can_add_key: bool,
    ) -> SolverResult<(String, Value)> {
        let is_usable_key = |name: &&str| {
            (can_add_key || self.object.contains_key(*name))
                && self.solver.arena.may_satisfy(key, Some(&(*name).into()))
        };
        let fresh_entry = can_add_key.then(|| self.build_fresh_entry((key, value)));
        let named_entries = self
            .collect_known_keys()
            .into_iter()
            .filter(is_usable_key)
            .map(|name| self.build_named_entry(name, value));
        // An entry that was built for another condition may satisfy this one too.
        let is_reusable = |(name, existing): &(&String, &Value)| {
            is_usable_key(&name.as_str()) && self.solver.arena.may_satisfy(value, Some(existing))
        };
        find_first_solution(fresh_entry.into_iter().chain(named_entries)).or_else(|error| {
            let shared =
                self.object.iter().find(is_reusable).filter(|_| error == SolverError::Unknown);
            shared.map(|(name, value)| (name.clone(), value.clone())).ok_or(error)
        })
    }

    /// Builds an entry with a new key that neither the schema nor a condition names.
    fn build_fresh_entry(&self, (key, value): EntryFormulas) -> SolverResult<(String, Value)> {
        let (solver, arena) = (self.solver, &self.solver.arena);
        let values = self.node.get_values().ok_or(SolverError::Unsatisfiable)?;
        let of_every_key = self
            .forbidden_entries
            .iter()
            .filter(|entry| entry.1 == Formula::TRUE)
            .map(|entry| !entry.0);
        let of_every_value = self
            .forbidden_entries
            .iter()
            .filter(|entry| entry.0 == Formula::TRUE)
            .map(|entry| !entry.1);
        let key = arena.build_conjunction(
            of_every_key.chain([key, arena.build_none_of(self.collect_known_keys())]),
        );
        let value = arena.build_conjunction(of_every_value.chain([value]));
        let (mut name, any_value) = (
            solver.find_present_value(SchemaNode::new_map_key(), key),
            solver.find_present_value(values, value),
        );
        if name == Err(SolverError::Unsatisfiable) || any_value == Err(SolverError::Unsatisfiable) {
            return Err(SolverError::Unsatisfiable);
        }
        let is_new =
            |name: &Value| name.as_str().is_some_and(|name| !self.object.contains_key(name));
        if let Some(used_name) = name.as_ref().ok().filter(|name| !is_new(name)) {
            let neighbor = generate_neighbors(used_name, &[], self.object.len())
                .into_iter()
                .find(|name| is_new(name) && arena.may_satisfy(key, Some(name)));
            let other = || {
                solver.find_present_value(
                    SchemaNode::new_map_key(),
                    arena.build_conjunction([
                        key,
                        arena.build_none_of(self.object.keys().map(String::as_str)),
                    ]),
                )
            };
            name = neighbor.map_or_else(other, Ok);
        }
        name.and_then(|name| self.build_named_entry(name.as_str().unwrap_or_default(), value))
            .map_err(|_| SolverError::Unknown)
    }

    /// Adds fields until the object has `size` keys.
    fn grow_to_size(&mut self, size: usize) -> SolverResult<()> {
        if self.object.len() >= size {
            return Ok(());
        }
        let (mut names, mut is_proved) = (self.collect_known_keys().into_iter(), true);
        while self.object.len() < size {
            let name = names.find(|name| !self.object.contains_key(*name));
            match name.map_or_else(
                || self.build_fresh_entry((Formula::TRUE, Formula::TRUE)),
                |name| self.build_named_entry(name, Formula::TRUE),
            ) {
                Ok(entry) => self.object.extend([entry]),
                Err(error) if name.is_some() => is_proved &= error == SolverError::Unsatisfiable,
                Err(error) => return Err(if is_proved { error } else { SolverError::Unknown }),
            }
        }
        Ok(())
    }
}

/// Returns the first success in `alternatives`. The result is `Unsatisfiable` only if all of them
/// are.
fn find_first_solution<T>(alternatives: impl Iterator<Item = SolverResult<T>>) -> SolverResult<T> {
    let mut error = SolverError::Unsatisfiable;
    for alternative in alternatives {
        match alternative {
            Err(SolverError::Unsatisfiable) => {}
            Err(SolverError::Unknown) => error = SolverError::Unknown,
            entry => return entry,
        }
    }
    Err(error)
}
