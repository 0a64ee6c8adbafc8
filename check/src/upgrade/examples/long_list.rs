//! Confirms a large `maxItems` with an example whose items are generated while it is serialized.
//! The general search would keep several copies of the list in memory.

use super::{Counterexample, CounterexampleSearch};
use crate::diagnostics::field_pattern::PatternSegment;
use crate::diagnostics::violation::Reason;
use crate::solver::formula::{ConstraintSource, JsonKind};
use crate::solver::{MAX_SHORT_LIST_ITEMS, SolverError, SolverResult, generate_neighbors};
use crate::upgrade::candidate::{CandidateChange, CandidateKind};
use crate::upgrade::change::ChangeKind;
use serde::{Serialize, Serializer};
use serde_json::Value;
use structural_schema_types::server::MAX_REQUEST_BYTES;
use structural_schema_types::{ListType, Schema};

/// Serializes `value` with the list at `path` extended to `length` items.
#[derive(Clone, Copy)]
struct ExtendedValue<'a> {
    value: &'a Value,
    /// The path of the list within `value`, or `None` if the list is not inside `value`.
    path: Option<&'a [PatternSegment]>,
    list_schema: &'a Schema,
    length: usize,
}

impl<'s> CounterexampleSearch<'_, 's> {
    /// Finds an object with one item more than the new `maxItems`. Returns `None` if `candidate` is
    /// not a large `maxItems`, or needs the general search.
    pub(super) fn find_long_list_counterexample(
        &self,
        candidate: &CandidateChange<'s>,
    ) -> Option<SolverResult<Counterexample>> {
        let CandidateKind::Constraint(ConstraintSource::Keyword("maxItems")) = candidate.kind
        else {
            return None;
        };
        let (arena, position) = (&self.example_solver.arena, &candidate.position);
        let length = usize::try_from(position.nodes.new.schema.max_items?).ok()?.checked_add(1)?;
        (MAX_SHORT_LIST_ITEMS..MAX_REQUEST_BYTES / 2).contains(&length).then_some(())?;
        let goal = position.lift_to_root(arena, arena.build_min_size(JsonKind::List, 1));
        let seed = self.old.find_object(self.example_solver, goal).ok()?;
        let (path, list_schema) = (position.to_path(), position.nodes.old.schema);
        let request = ExtendedValue { value: &seed, path: Some(&path.0), list_schema, length };
        let example = match self.old.admit_object(&request, None) {
            Ok(stored) => stored,
            Err(violations) => {
                let is_too_large = violations.iter().any(|one| one.reason == Reason::TooLarge);
                return is_too_large.then_some(Err(SolverError::Unknown));
            }
        };
        // The new CRD's checker would copy `example`, so its constraint is evaluated directly.
        arena.budget.start_query();
        let is_rejected = position.lift_to_root(arena, candidate.build_goal(arena));
        arena.evaluate_formula(is_rejected, Some(&example))?.then_some(())?;
        Some(Ok(Counterexample { kind: ChangeKind::Refused, example, previous: None }))
    }
}

impl ExtendedValue<'_> {
    /// Returns the item at `index` of the extended list, whose first item is `first`.
    fn generate_item(&self, first: &Value, index: usize) -> Value {
        let Schema { list_type, list_map_keys, .. } = self.list_schema;
        let must_differ = index > 0 && matches!(list_type, Some(ListType::Set | ListType::Map));
        let neighbors = must_differ.then(|| generate_neighbors(first, list_map_keys, index));
        neighbors.into_iter().flatten().next().unwrap_or_else(|| first.clone())
    }
}

impl Serialize for ExtendedValue<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let descend = |value, is_on_path: bool| {
            let path = self.path.filter(|_| is_on_path).and_then(|path| path.get(1..));
            ExtendedValue { value, path, ..*self }
        };
        match (self.value, self.path) {
            (Value::Array(items), Some([])) if let Some(first) = items.first() => serializer
                .collect_seq((0..self.length).map(|index| self.generate_item(first, index))),
            (Value::Array(items), Some(_)) => serializer.collect_seq(
                items.iter().enumerate().map(|(index, item)| descend(item, index == 0)),
            ),
            (Value::Object(fields), Some([segment, ..])) => {
                serializer.collect_map(fields.iter().map(|(key, value)| {
                    let is_other = matches!(segment, PatternSegment::Field(name) if name != key);
                    (key, descend(value, !is_other))
                }))
            }
            (value, _) => value.serialize(serializer),
        }
    }
}
