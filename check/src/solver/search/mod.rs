//! Finds a value that is storable at a node and satisfies a formula, or proves that none exists.

mod case_split;
mod list;
mod mutations;
mod neighbors;
mod number;
mod object;
mod repair;
mod string;
mod updates;

pub(crate) use list::MAX_SHORT_LIST_ITEMS;
pub(crate) use neighbors::generate_neighbors;

use super::budget::StepBudget;
use super::formula::{Formula, FormulaArena, JsonKind, Predicate, RequestMode};
use super::schema_node::{SchemaNode, apply_schema_defaults};
use super::single_rule::RuleOutcome;
use super::strings::AutomatonCache;
use crate::diagnostics::field_pattern::FieldPattern;
use crate::release::Release;
use serde_json::Value;
use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

/// The maximum number of entries in the result cache. Each entry contains a whole value, and few
/// are reused across fields.
const MAX_CACHED_RESULTS: usize = 10_000;

pub(crate) type SolverResult<T> = Result<T, SolverError>;

/// The reason that the solver found no value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SolverError {
    /// The formula is proved unsatisfiable.
    Unsatisfiable,
    Unknown,
}

/// A node, or `None` for a pruned field, and a formula about its value.
type Query<'s> = (Option<SchemaNode<'s>>, Formula);

pub(crate) struct Solver<'s> {
    pub arena: FormulaArena<'s>,
    /// The result of each query. `Ok(None)` is a missing field.
    result_cache: RefCell<HashMap<Query<'s>, SolverResult<Option<Value>>>>,
    /// The result for each set of string conditions, because many fields share their patterns.
    string_cache: RefCell<HashMap<Formula, SolverResult<Value>>>,
    automata: RefCell<AutomatonCache>,
}

/// A non-composite predicate and its required truth value.
#[derive(Clone)]
struct AtomicCondition<'s> {
    formula: Formula,
    predicate: Rc<Predicate<'s>>,
    is_positive: bool,
}

impl<'s> Solver<'s> {
    pub fn new(mode: RequestMode, release: Release, budget: StepBudget) -> Self {
        let (result_cache, string_cache, automata) = Default::default();
        Solver {
            arena: FormulaArena::new(mode, release, budget),
            result_cache,
            string_cache,
            automata,
        }
    }

    /// Solves `formula` at `node` with a new per-query budget. Under [`RequestMode::Update`], only
    /// `Unsatisfiable` is meaningful.
    pub fn run_query(&self, node: SchemaNode<'s>, formula: Formula) -> SolverResult<Value> {
        self.arena.budget.start_query();
        if self.result_cache.borrow().len() > MAX_CACHED_RESULTS {
            self.result_cache.borrow_mut().clear();
        }
        self.find_present_value(node, formula)
    }

    /// Whether the server would store `value` at `node` unchanged.
    pub fn is_storable(&self, node: SchemaNode<'s>, value: &Value) -> bool {
        self.arena.may_satisfy(self.arena.build_validity(node), Some(value))
            && self.are_children_storable(node, value)
    }

    /// Like [`is_storable`](Self::is_storable), but it runs every rule of `node` and its
    /// descendants on `value`, which the formulas in proof mode do not.
    pub fn is_valid_with_rules(&self, node: SchemaNode<'s>, value: &Value) -> bool {
        let mut children = node.iter_children().flat_map(|(segment, child)| {
            FieldPattern(vec![segment])
                .select_values(value)
                .into_iter()
                .map(move |value| (child, value))
        });
        self.arena.may_satisfy(self.arena.build_validity(node), Some(value))
            && node
                .iter_rules()
                .all(|rule| self.arena.run_rule(&rule, value, None) == RuleOutcome::Passed)
            && children.all(|(child, value)| self.is_valid_with_rules(child, value))
    }

    fn are_children_storable(&self, node: SchemaNode<'s>, value: &Value) -> bool {
        match value {
            Value::Array(items) => {
                items.iter().all(|item| self.is_storable(node.get_items(), item))
            }
            Value::Object(fields) => fields.iter().all(|(name, value)| {
                node.get_field(name).is_some_and(|field| self.is_storable(field, value))
            }),
            _ => true,
        }
    }

    fn is_proof_mode(&self) -> bool {
        self.arena.mode == RequestMode::Update
    }

    fn find_present_value(&self, node: SchemaNode<'s>, formula: Formula) -> SolverResult<Value> {
        self.solve_formula(
            Some(node),
            self.arena.build_conjunction([self.arena.build_is_present(), formula]),
        )?
        .ok_or(SolverError::Unknown)
    }

    fn solve_formula(
        &self,
        node: Option<SchemaNode<'s>>,
        formula: Formula,
    ) -> SolverResult<Option<Value>> {
        if let Some(cached) = self.result_cache.borrow().get(&(node, formula)) {
            let size = cached.iter().flatten().map(compute_copy_cost).sum();
            return if self.arena.budget.consume_steps(size) {
                cached.clone()
            } else {
                Err(SolverError::Unknown)
            };
        }
        let result = self.search_all_kinds(node, formula);
        // A search that exhausted its budget may have returned a wrong result.
        if !self.arena.budget.consume_steps(8) {
            return Err(SolverError::Unknown);
        }
        self.result_cache.borrow_mut().insert((node, formula), result.clone());
        result
    }

    fn search_all_kinds(
        &self,
        node: Option<SchemaNode<'s>>,
        formula: Formula,
    ) -> SolverResult<Option<Value>> {
        let missing = case_split::search_cases(self, node, JsonKind::Missing, formula);
        let (Err(mut error), Some(node)) = (missing.clone(), node) else { return missing };
        if !self.is_proof_mode() {
            let mut hints = node
                .schema
                .default
                .iter()
                .chain(&node.schema.example)
                .filter_map(|hint| apply_schema_defaults(node.schema, hint.clone()).ok());
            if let Some(hint) = hints.find(|hint| {
                self.arena.evaluate_formula(formula, Some(hint)) == Some(true)
                    && self.is_storable(node, hint)
            }) {
                return Ok(Some(hint));
            }
        }
        let formula = self.arena.build_conjunction([formula, self.arena.build_validity(node)]);
        for kind in JsonKind::ALL.into_iter().filter(|kind| *kind != JsonKind::Missing) {
            let result =
                case_split::search_cases(self, Some(node), kind, formula).and_then(|value| {
                    match value {
                        Some(value) if !self.is_proof_mode() => {
                            self.repair_value(node, kind, formula, value).map(Some)
                        }
                        other => Ok(other),
                    }
                });
            match result {
                Err(SolverError::Unsatisfiable) => {}
                Err(SolverError::Unknown) => error = SolverError::Unknown,
                result => return result,
            }
        }
        Err(error)
    }

    /// Builds a value of `kind` that satisfies `conditions`. Those that require running a rule are
    /// left to `repair_value`.
    fn build_value(
        &self,
        node: Option<SchemaNode<'s>>,
        kind: JsonKind,
        conditions: &[AtomicCondition<'s>],
    ) -> SolverResult<Option<Value>> {
        if !number::are_opaque_numbers_consistent(conditions) {
            return Err(SolverError::Unsatisfiable);
        }
        if kind != JsonKind::Object {
            for (_, formula) in self.group_by_field(conditions) {
                self.solve_formula(None, formula)?;
            }
        }
        let Some(node) = node.filter(|_| kind != JsonKind::Missing) else { return Ok(None) };
        let enums = conditions.iter().filter_map(|condition| match &*condition.predicate {
            Predicate::Enum(members) if condition.is_positive => Some(members),
            _ => None,
        });
        let members = enums.min_by_key(|members| members.len());
        Ok(Some(match (kind, members) {
            (JsonKind::Null, _) => Value::Null,
            (JsonKind::Boolean, _) => self
                .find_first_match([true.into(), false.into()], conditions)
                .ok_or(SolverError::Unsatisfiable)?,
            (JsonKind::Integer, _) => self.build_integer(conditions)?,
            (JsonKind::Float, _) => self.build_float(conditions)?,
            (_, Some(members)) => {
                let of_kind =
                    members.iter().filter(|member| JsonKind::from_value(Some(member)) == kind);
                let storable = of_kind.filter(|member| {
                    kind == JsonKind::String || self.are_children_storable(node, member)
                });
                self.find_first_match(storable.cloned(), conditions)
                    .ok_or(SolverError::Unsatisfiable)?
            }
            (JsonKind::String, None) => self.build_string(conditions)?,
            (JsonKind::List, None) => self.build_list(node, conditions)?,
            _ => self.build_object(node, conditions)?,
        }))
    }

    /// Returns the first of `candidates` that satisfies `conditions`, ignoring those that run a
    /// rule.
    fn find_first_match(
        &self,
        candidates: impl IntoIterator<Item = Value>,
        conditions: &[AtomicCondition<'s>],
    ) -> Option<Value> {
        let decidable = || {
            conditions
                .iter()
                .filter(|condition| !matches!(*condition.predicate, Predicate::RuleResult(..)))
        };
        let mut candidates =
            candidates.into_iter().take_while(|_| !self.arena.budget.is_exhausted());
        candidates.find(|value| {
            decidable().all(|condition| self.arena.may_satisfy(condition.formula, Some(value)))
        })
    }

    /// Returns the conjunction of `conditions` for each field that they constrain.
    fn group_by_field<'c>(&self, conditions: &'c [AtomicCondition<'s>]) -> Vec<(&'c str, Formula)> {
        let mut fields: Vec<_> =
            conditions.iter().filter_map(AtomicCondition::as_field_condition).collect();
        fields.sort();
        let groups = fields.chunk_by(|left, right| left.0 == right.0);
        groups
            .map(|group| {
                (
                    group[0].0,
                    self.arena.build_conjunction(group.iter().map(|(_, formula)| *formula)),
                )
            })
            .collect()
    }
}

impl AtomicCondition<'_> {
    fn as_field_condition(&self) -> Option<(&str, Formula)> {
        if let Predicate::Field(name, inner) = &*self.predicate {
            Some((name, inner.with_polarity(self.is_positive)))
        } else {
            None
        }
    }
}

/// Returns the range of sizes that `conditions` allow for a string, a list or an object.
fn compute_size_range(conditions: &[AtomicCondition]) -> SolverResult<RangeInclusive<usize>> {
    let (mut min, mut max) = (0, usize::MAX);
    for condition in conditions {
        match *condition.predicate {
            Predicate::MinSize(_, size) if condition.is_positive => min = min.max(size),
            Predicate::MinSize(_, size) => max = max.min(size - 1),
            _ => {}
        }
    }
    if min > max { Err(SolverError::Unsatisfiable) } else { Ok(min..=max) }
}

/// Returns the number of steps charged for cloning `value`.
fn compute_copy_cost(value: &Value) -> usize {
    1 + match value {
        Value::String(text) => text.len() / 256,
        Value::Array(items) => items.iter().map(compute_copy_cost).sum(),
        Value::Object(fields) => fields.values().map(compute_copy_cost).sum(),
        _ => 0,
    }
}
