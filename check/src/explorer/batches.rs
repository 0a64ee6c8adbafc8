//! Tests many independent fields in each object, so that the total time is linear in the schema.
//!
//! An object that varies one field still contains that field's ancestors and their required fields,
//! and the type writes their optional ones. So the test values of an independent field and of all
//! its descendants are generated in isolation, once for each distinct schema. A parent with more
//! than `MAX_ROUNDS` of them puts the values of several children into each object. A child whose
//! value changes the outcome is then visited by itself, which locates the failure.

use super::exemptions::Exemptions;
use super::field_context::FieldContext;
use super::findings::Findings;
use super::outcome::{ObjectTest, Outcome};
use super::visitor::{FieldSample, FieldVisitor};
use crate::diagnostics::field_pattern::PatternSegment;
use crate::solver::{NodeRole, SchemaNode, ServedVersion, Solver};
use serde_json::Value;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

/// The number of objects that the children of one node may use before they share objects.
const MAX_ROUNDS: usize = 128;

/// The test values of each distinct node.
pub(super) struct ValueCache<'s> {
    /// A separate solver, because a search that exhausts its budget here is repeated in the whole
    /// object.
    solver: Solver<'s>,
    values: RefCell<HashMap<NodeKey, Option<Rc<[Value]>>>>,
}

/// Everything that determines the test values of an independent node.
#[derive(PartialEq, Eq, Hash)]
struct NodeKey {
    schema_json: String,
    role: NodeRole,
    preserves_unknown: bool,
    is_declared: bool,
    has_rules: bool,
}

#[derive(Default)]
struct ValueCollector(RefCell<Vec<Value>>);

impl ObjectTest for ValueCollector {
    fn test_object(&self, value: Value) -> Outcome {
        self.0.borrow_mut().push(value);
        Outcome::PASSED
    }
}

impl<'s> ValueCache<'s> {
    pub fn new(solver: Solver<'s>) -> Self {
        ValueCache { solver, values: RefCell::default() }
    }

    /// Returns the values that cover `node` and its descendants, or `None` if a part of it can only
    /// be tested in a whole object.
    fn get_values(&self, version: ServedVersion<'s>, node: SchemaNode<'s>) -> Option<Rc<[Value]>> {
        let key = NodeKey {
            schema_json: serde_json::to_string(node.schema).expect("a schema always serializes"),
            role: node.role,
            preserves_unknown: node.preserves_unknown,
            is_declared: node.is_declared(),
            has_rules: node.has_rules(),
        };
        if let Some(cached) = self.values.borrow().get(&key) {
            return cached.clone();
        }
        let collector = ValueCollector::default();
        let visitor = FieldVisitor {
            solver: &self.solver,
            value_cache: self,
            version,
            root: node,
            exemptions: &Exemptions::NONE,
            test: &collector,
            outcomes: Default::default(),
        };
        let is_complete = !visitor.visit_root().has_untested_fields();
        let values = is_complete.then(|| collector.0.take().into());
        self.values.borrow_mut().insert(key, values.clone());
        values
    }
}

/// A child of the visited field.
pub(super) struct ChildField<'s> {
    pub context: FieldContext<'s>,
    pub samples: Vec<FieldSample>,
    /// The values that cover the child in batches. `None` if it must be visited by itself.
    pub values: Option<Rc<[Value]>>,
}

/// The values of one child, for one of its samples.
struct ValueSeries<'a, 's> {
    child_index: usize,
    context: &'a FieldContext<'s>,
    sample: &'a FieldSample,
    values: &'a [Value],
}

/// One value in a batch, with the series that it belongs to.
type BatchEntry<'a, 's> = (&'a ValueSeries<'a, 's>, &'a Value);

impl<'s> FieldVisitor<'_, 's> {
    /// Returns the values that cover the field of `context`, if they can replace its value in each
    /// of `samples` without affecting the rest of the object.
    pub fn find_batch_values(
        &self,
        context: &FieldContext<'s>,
        samples: &[FieldSample],
        findings: &mut Findings,
    ) -> Option<Rc<[Value]>> {
        if samples.is_empty()
            || samples.iter().any(|sample| sample.location.has_unique_siblings)
            || !context.is_independent()
            || self.exemptions.has_path_at_or_below(&context.path)
        {
            return None;
        }
        let values = self.value_cache.get_values(self.version, context.node);
        // Only the test of whole objects can determine which variants read the field, and skip the
        // other variants.
        let is_affordable =
            |values: &Rc<[Value]>| samples.len() == 1 || samples.len() * values.len() <= MAX_ROUNDS;
        if self.is_isolated() && !values.as_ref().is_some_and(is_affordable) {
            findings.record_untested_field(&context.path, "this field in isolation");
        }
        values
    }

    /// Tests the `values` of `children`, and clears those of each child that changes the outcome.
    /// Returns the first object that fails only with the values of several children.
    pub fn run_batches(&self, children: &mut [ChildField<'s>]) -> Option<Value> {
        let mut has_failed = vec![false; children.len()];
        let mut failed_object = None;
        for group in group_series(children) {
            for mut batch in schedule_batches(&group) {
                batch.retain(|(series, _)| !has_failed[series.child_index]);
                let Some(outcome) = self.find_unexpected_outcome(&batch) else { continue };
                let mut is_explained = false;
                for entry in &batch {
                    if batch.len() == 1 || self.find_unexpected_outcome(&[*entry]).is_some() {
                        has_failed[entry.0.child_index] = true;
                        is_explained = true;
                    }
                }
                if !is_explained && outcome != Outcome::Rejected {
                    failed_object.get_or_insert_with(|| build_batch_object(&batch));
                }
            }
        }
        for (child, has_failed) in children.iter_mut().zip(has_failed) {
            child.values.take_if(|_| has_failed);
        }
        failed_object
    }

    /// Tests the object of `batch`, and returns its outcome unless it equals that of the samples.
    fn find_unexpected_outcome(&self, batch: &[BatchEntry]) -> Option<Outcome> {
        let (first, _) = batch.first()?;
        let object = build_batch_object(batch);
        // Each value is valid, but an ancestor may forbid two fields together.
        let outcome = if batch.len() > 1 && first.context.is_constrained {
            self.compute_outcome(&object)
        } else {
            self.test.test_object(object)
        };
        (outcome != first.sample.outcome).then_some(outcome)
    }
}

/// Groups the series that can share objects: those of named fields whose samples have the same
/// enclosing variants and the same outcome.
fn group_series<'a, 's>(children: &'a [ChildField<'s>]) -> Vec<Vec<ValueSeries<'a, 's>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (child_index, ChildField { context, samples, values }) in children.iter().enumerate() {
        let Some(values) = values else { continue };
        let wildcard =
            context.path.0.last().filter(|segment| !matches!(segment, PatternSegment::Field(_)));
        for sample in FieldSample::select_distinct(samples) {
            let series = ValueSeries { child_index, context, sample, values };
            groups.entry((&sample.variants, &sample.outcome, wildcard)).or_default().push(series);
        }
    }
    groups.into_values().collect()
}

/// Assigns the values of each series in `group` to consecutive batches, and returns the batches. A
/// series that does not fit in the remaining batches starts at the first.
fn schedule_batches<'a, 's>(group: &'a [ValueSeries<'a, 's>]) -> Vec<Vec<BatchEntry<'a, 's>>> {
    let batch_count = group.iter().map(|series| series.values.len()).fold(MAX_ROUNDS, usize::max);
    let mut batches = vec![Vec::new(); batch_count];
    let mut start = 0;
    for series in group {
        if start + series.values.len() > batch_count {
            start = 0;
        }
        for (batch, value) in batches[start..].iter_mut().zip(series.values) {
            batch.push((series, value));
        }
        start += series.values.len();
    }
    batches
}

/// Returns the sample of the first series of `batch`, with every value of `batch`.
fn build_batch_object(batch: &[BatchEntry]) -> Value {
    let (first, first_value) = batch[0];
    let mut object = first.sample.with_value(first_value.clone());
    if let Some(parent) = first.sample.get_parent_mut(&mut object) {
        for (series, value) in &batch[1..] {
            if let Some(PatternSegment::Field(name)) = series.context.path.0.last() {
                parent.insert(name.clone(), (*value).clone());
            }
        }
    }
    object
}
