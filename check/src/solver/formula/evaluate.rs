//! Evaluates a formula on a value.

use super::{Formula, FormulaArena, JsonKind, Predicate};
use crate::go::format;
use crate::input::measure_json_size;
use crate::server::value::keywords::equals_enum_member;
use crate::server::value::number::describe_multiple_of_violation;
use crate::solver::schema_node::apply_schema_defaults;
use crate::solver::single_rule::{RuleOutcome, SingleRule};
use serde_json::{Number, Value};
use std::cmp::Ordering;
use std::collections::HashSet;
use structural_schema_types::server::MAX_REQUEST_BYTES;

/// The fixed number of steps charged for running a rule.
const STEPS_PER_RULE_RUN: usize = 100;

/// The maximum number of `enum` members that are scanned linearly. A larger `enum` is evaluated
/// through an [`EnumIndex`].
const MAX_SCANNED_MEMBERS: usize = 16;

/// The members of an `enum`, for lookups in constant time.
pub(super) struct EnumIndex {
    members: HashSet<Value>,
    /// The kind of all members, if they have one kind.
    kind: Option<JsonKind>,
}

impl EnumIndex {
    fn new(members: &[Value]) -> Self {
        let kinds = members.iter().map(|member| Some(JsonKind::from_value(Some(member))));
        let kind = kinds.reduce(|left, right| left.filter(|_| left == right)).flatten();
        EnumIndex { members: members.iter().cloned().collect(), kind }
    }
}

impl<'s> FormulaArena<'s> {
    /// Evaluates `formula` on `value`. Returns `None` if the result depends on an opaque predicate,
    /// or if the budget is exhausted.
    pub fn evaluate_formula(&self, formula: Formula, value: Option<&Value>) -> Option<bool> {
        if !self.budget.consume_steps(1) {
            return None;
        }
        let is_true = match (&*self.get_predicate(formula), value) {
            (Predicate::AtLeast(count, parts), _) => evaluate_threshold(
                *count,
                parts.iter().map(|part| self.evaluate_formula(*part, value)),
            )?,
            (Predicate::HasKind(kind), _) => *kind == JsonKind::from_value(value),
            (Predicate::Field(name, inner), _) => {
                self.evaluate_formula(*inner, value.and_then(|value| value.get(name)))?
            }
            (Predicate::Opaque(_) | Predicate::OpaqueNumber(..), _) => return None,
            (Predicate::Enum(members), Some(value))
                if let Some(is_member) = self.look_up_member(formula, members, value) =>
            {
                is_member
            }
            (predicate, Some(value)) if predicate.applies_to(JsonKind::from_value(Some(value))) => {
                self.evaluate_predicate(predicate, value)?
            }
            _ => false,
        };
        Some(is_true != formula.is_negated())
    }

    /// Whether `formula` is true or undetermined for `value`, and the budget is not exhausted.
    pub fn may_satisfy(&self, formula: Formula, value: Option<&Value>) -> bool {
        self.evaluate_formula(formula, value) != Some(false) && !self.budget.is_exhausted()
    }

    /// Looks up `value` in the index of `members`, the `enum` of `formula`. Returns `None` if
    /// `members` must be scanned: they are few, or `value` is null or has another kind, which the
    /// server may convert.
    fn look_up_member(&self, formula: Formula, members: &[Value], value: &Value) -> Option<bool> {
        if members.len() <= MAX_SCANNED_MEMBERS || value.is_null() {
            return None;
        }
        let mut indices = self.enum_indices.borrow_mut();
        let index = indices.entry(formula).or_insert_with(|| EnumIndex::new(members));
        (index.kind == Some(JsonKind::from_value(Some(value))))
            .then(|| index.members.contains(value))
    }

    fn evaluate_predicate(&self, predicate: &Predicate<'s>, value: &Value) -> Option<bool> {
        if let Value::String(text) = value {
            self.budget.consume_steps(text.len() / 64);
        }
        Some(match (predicate, value) {
            (Predicate::Enum(members), _) => {
                self.budget.consume_steps(members.len() / 8);
                members.iter().any(|member| equals_enum_member(value, member))
            }
            (Predicate::Compares(order, bound), Value::Number(number)) => {
                compare_numbers(number, bound) == *order
            }
            (Predicate::MultipleOf(factor), Value::Number(number)) => {
                describe_multiple_of_violation(number, factor.as_f64()?, self.features).is_none()
            }
            (Predicate::MinSize(_, min_size), Value::String(text)) => {
                text.chars().count() >= *min_size
            }
            (Predicate::MinSize(_, min_size), Value::Array(items)) => items.len() >= *min_size,
            (Predicate::MinSize(_, min_size), Value::Object(fields)) => fields.len() >= *min_size,
            (Predicate::Matches(source), Value::String(text)) => {
                let (regex, compiled_bytes) = self.patterns.compile_with_size(source);
                // Only a pattern above 8 MiB takes a significant time to compile.
                self.budget.consume_steps(if compiled_bytes > 8 << 20 {
                    compiled_bytes / 16
                } else {
                    0
                });
                regex.ok()?.is_match(text)
            }
            (Predicate::Format(name), Value::String(text)) => {
                format::find_object_validator(name, self.features)?(text)
            }
            (Predicate::Items(count, inner), Value::Array(items)) => evaluate_threshold(
                *count,
                items.iter().map(|item| self.evaluate_formula(*inner, Some(item))),
            )?,
            (Predicate::Entry(key, inner), Value::Object(fields)) => {
                let entry = |(name, value): (&String, _)| {
                    let results = [
                        self.evaluate_formula(*key, Some(&name.as_str().into())),
                        self.evaluate_formula(*inner, Some(value)),
                    ];
                    evaluate_threshold(2, results.into_iter())
                };
                evaluate_threshold(1, fields.iter().map(entry))?
            }
            (Predicate::HasDuplicates(keys), Value::Array(items)) => {
                self.budget.consume_steps(items.len());
                items.iter().map(|item| get_item_identity(keys, item)).collect::<HashSet<_>>().len()
                    < items.len()
            }
            (Predicate::RuleResult(rule, outcome), _) => {
                self.run_rule(rule, value, None) == *outcome
            }
            _ => false,
        })
    }

    /// Runs `rule` on `value` and `old` after applying the defaults of `rule.schema`, because
    /// `rule` may belong to another CRD than `value`.
    pub fn run_rule(&self, rule: &SingleRule, value: &Value, old: Option<&Value>) -> RuleOutcome {
        let apply_defaults = |value: &Value| apply_schema_defaults(rule.schema, value.clone());
        let (Ok(new), Ok(old)) = (apply_defaults(value), old.map(apply_defaults).transpose())
        else {
            // The server rejects an object whose defaults exceed the request size limit.
            self.budget.consume_steps(MAX_REQUEST_BYTES / 4);
            return RuleOutcome::Error;
        };
        let (outcome, cost) = rule.run_rule(self.features, &self.patterns, &new, old.as_ref());
        self.budget
            .consume_steps(STEPS_PER_RULE_RUN + measure_json_size(value) / 4 + 4 * cost as usize);
        outcome
    }
}

/// Whether at least `count` of `parts` are true, in three-valued logic with short-circuiting.
pub(crate) fn evaluate_threshold(
    count: usize,
    parts: impl ExactSizeIterator<Item = Option<bool>>,
) -> Option<bool> {
    let (mut true_count, mut possible_count) = (0, parts.len());
    for part in parts {
        true_count += usize::from(part == Some(true));
        possible_count -= usize::from(part == Some(false));
        if true_count >= count || possible_count < count {
            break;
        }
    }
    if true_count >= count { Some(true) } else { (possible_count < count).then_some(false) }
}

/// Compares `left` and `right` without rounding large integers to floats.
pub(crate) fn compare_numbers(left: &Number, right: &Number) -> Ordering {
    let to_float = |number: &Number| number.as_f64().unwrap_or_default() + 0.0;
    let to_integer = |number: &Number| number.as_i128().unwrap_or_else(|| to_float(number) as i128);
    to_float(left)
        .total_cmp(&to_float(right))
        .then_with(|| to_integer(left).cmp(&to_integer(right)))
}

/// The part of an item that must be unique in a set or a map list: the whole item, or the value of
/// each key.
pub(crate) type ItemIdentity = Vec<Option<Value>>;

pub(crate) fn get_item_identity(keys: &[String], item: &Value) -> ItemIdentity {
    if keys.is_empty() {
        vec![Some(item.clone())]
    } else {
        keys.iter().map(|key| item.get(key).cloned()).collect()
    }
}
