//! Visits every field, generates an object that contains it in each enclosing variant, and tests
//! each probe value on it.

use super::batches::{ChildField, ValueCache};
use super::exemptions::Exemptions;
use super::field_context::{EnclosingVariants, FieldContext, ValueLocation, replace_value};
use super::findings::{Attribution, Findings};
use super::isolation::is_valid_in_isolation;
use super::outcome::{ObjectTest, Outcome};
use super::probes::{ProbeValue, generate_probes};
use crate::diagnostics::field_pattern::PatternSegment;
use crate::diagnostics::violation::ValueSummary;
use crate::input::to_stored_form;
use crate::solver::formula::Formula;
use crate::solver::{
    NodeRole, SchemaNode, ServedVersion, Solver, SolverError, SolverResult, apply_schema_defaults,
};
use serde_json::{Map, Value};
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;
use structural_schema_types::Type;

/// The maximum number of combinations of nested variants. Above it, each variant is tested once.
const MAX_COMBINATIONS: usize = 48;

pub(super) struct FieldVisitor<'a, 's> {
    pub solver: &'a Solver<'s>,
    pub value_cache: &'a ValueCache<'s>,
    pub version: ServedVersion<'s>,
    /// The node of the generated objects: the root of `version`, or a field in isolation.
    pub root: SchemaNode<'s>,
    pub exemptions: &'a Exemptions,
    pub test: &'a dyn ObjectTest,
    /// The outcome of each tested object, by its hash.
    pub outcomes: RefCell<HashMap<u64, Outcome>>,
}

/// A valid object that contains the visited field.
pub(super) struct FieldSample {
    pub variants: EnclosingVariants,
    object: Value,
    pub location: ValueLocation,
    pub outcome: Outcome,
}

impl FieldSample {
    pub fn with_value(&self, value: Value) -> Value {
        replace_value(&self.object, &self.location.pointer, value)
    }

    /// Returns the fields of the visited field's parent in `object`, a copy of this sample.
    pub fn get_parent_mut<'v>(&self, object: &'v mut Value) -> Option<&'v mut Map<String, Value>> {
        object.pointer_mut(self.location.pointer.rsplit_once('/')?.0)?.as_object_mut()
    }

    pub fn select_distinct(samples: &[FieldSample]) -> Vec<&FieldSample> {
        let mut seen = HashSet::new();
        let is_new = |sample: &&'_ FieldSample| {
            samples.len() == 1
                || seen.insert((sample.object.clone(), sample.location.pointer.clone()))
        };
        samples.iter().filter(is_new).collect()
    }
}

impl<'s> FieldVisitor<'_, 's> {
    pub fn visit_root(&self) -> Findings {
        let root = FieldContext::new_root(self.root);
        let mut findings = Findings::default();
        match self.generate_sample(&root, Vec::new(), self.solver.arena.build_is_set()) {
            Ok(sample) => self.visit_field(&root, vec![sample], &mut findings),
            Err(_) => findings.record_untested_field(&root.path, "the CRD"),
        }
        findings
    }

    /// Whether this visitor generates the values of one field instead of whole objects.
    pub fn is_isolated(&self) -> bool {
        self.root.role != NodeRole::Root
    }

    fn find_object(&self, goal: Formula) -> SolverResult<Value> {
        let arena = &self.solver.arena;
        let constraint = self.version.build_node_constraint(arena, self.root);
        self.solver.run_query(self.root, arena.build_conjunction([goal, constraint]))
    }

    fn get_outcome(&self, object: &Value) -> Outcome {
        let mut outcomes = self.outcomes.borrow_mut();
        let hash = outcomes.hasher().hash_one(object);
        outcomes.entry(hash).or_insert_with(|| self.compute_outcome(object)).clone()
    }

    /// Validates `object`, and tests its stored form.
    pub fn compute_outcome(&self, object: &Value) -> Outcome {
        let stored = if self.is_isolated() {
            let stored =
                apply_schema_defaults(self.root.schema, object.clone()).ok().map(to_stored_form);
            stored.filter(|value| is_valid_in_isolation(&self.solver.arena, self.root, value))
        } else {
            self.version.admit_object(object, None).ok()
        };
        stored.map_or(Outcome::Rejected, |stored| self.test.test_object(stored))
    }

    fn generate_sample(
        &self,
        context: &FieldContext<'s>,
        variants: EnclosingVariants,
        inner: Formula,
    ) -> SolverResult<FieldSample> {
        let arena = &self.solver.arena;
        let goals = context.build_goals(arena, &variants, inner);
        let object =
            self.find_object(arena.build_conjunction([goals[0], self.exemptions.formula]))?;
        let location = context.locate_value(arena, &goals, &object).ok_or(SolverError::Unknown)?;
        match self.get_outcome(&object) {
            Outcome::Rejected => Err(SolverError::Unknown),
            outcome => Ok(FieldSample { variants, object, location, outcome }),
        }
    }

    /// Generates a sample of `child` for each of `parent_samples` in whose variant the test reads
    /// it.
    fn generate_child_samples(
        &self,
        child: &FieldContext<'s>,
        parent_samples: &[FieldSample],
    ) -> Vec<FieldSample> {
        let is_set = self.solver.arena.build_is_set();
        let samples: Vec<_> = parent_samples
            .iter()
            .filter_map(|parent| self.generate_sample(child, parent.variants.clone(), is_set).ok())
            .collect();
        if samples.len() < 2 {
            return samples;
        }
        let (ignored, used): (Vec<_>, Vec<_>) = samples
            .into_iter()
            .partition(|sample| self.test.ignores_value(&sample.object, &sample.location.pointer));
        if used.is_empty() { ignored.into_iter().take(1).collect() } else { used }
    }

    /// Tests the field of `context` and its descendants. `samples` has a non-null value of it for
    /// each enclosing variant that allows one.
    fn visit_field(
        &self,
        context: &FieldContext<'s>,
        mut samples: Vec<FieldSample>,
        findings: &mut Findings,
    ) {
        if samples.is_empty() {
            match self.generate_sample(context, Vec::new(), self.solver.arena.build_is_present()) {
                Ok(sample) => samples.push(sample),
                Err(SolverError::Unsatisfiable) if self.is_excluded_by_exemptions(context) => {
                    return findings.record_untested_field(
                        &context.path,
                        "this field together with the values of the exempt fields",
                    );
                }
                Err(SolverError::Unsatisfiable) => return,
                Err(SolverError::Unknown) => {
                    return findings.record_untested_field(&context.path, "this field");
                }
            }
        }
        let variants = self.sample_variants(context, &samples, findings);
        let distinct = FieldSample::select_distinct(&samples);
        for sample in distinct.iter().copied().chain(&variants) {
            self.test_presence(context, sample, findings);
            let populated =
                self.with_all_fields(context, sample).map(|value| sample.with_value(value));
            self.compare_with_sample(context, sample, populated, findings);
        }
        if context.node.role != NodeRole::Root {
            generate_probes(self.solver, context)
                .iter()
                .for_each(|probe| self.run_probe(context, &distinct, probe, findings));
        }
        let enclosing_samples = if variants.is_empty() { samples } else { variants };
        self.visit_children(context, &enclosing_samples, findings);
    }

    /// Records the outcome of `sample`, and compares it with that of omitting the field.
    fn test_presence(
        &self,
        context: &FieldContext<'s>,
        sample: &FieldSample,
        findings: &mut Findings,
    ) {
        let failures = sample.outcome.get_failures();
        findings.record_failures(&context.path, Attribution::Observed, &sample.object, failures);
        if let Some(PatternSegment::Field(name)) = context.path.0.last() {
            let mut object = sample.object.clone();
            sample.get_parent_mut(&mut object).map(|parent| parent.remove(name));
            self.compare_with_sample(context, sample, Some(object), findings);
        }
    }

    /// Tests the children of the field of `parent` in batches, and visits the remaining ones.
    fn visit_children(
        &self,
        parent: &FieldContext<'s>,
        parent_samples: &[FieldSample],
        findings: &mut Findings,
    ) {
        // The values of an isolated field are discarded unless they cover all of it.
        let should_abort =
            |findings: &Findings| self.is_isolated() && findings.has_untested_fields();
        let mut children = Vec::new();
        for context in self.list_children(parent) {
            let samples = self.generate_child_samples(&context, parent_samples);
            let values = self.find_batch_values(&context, &samples, findings);
            if should_abort(findings) {
                return;
            }
            children.push(ChildField { context, samples, values });
        }
        let failed_object = self.run_batches(&mut children);
        for ChildField { context, samples, values } in children {
            if values.is_some() {
                samples.iter().for_each(|sample| self.test_presence(&context, sample, findings));
            } else if !should_abort(findings) {
                self.visit_field(&context, samples, findings);
            }
        }
        if let Some(object) = failed_object {
            let outcome = self.get_outcome(&object);
            let failures = outcome.get_failures();
            findings.record_failures(&parent.path, Attribution::Observed, &object, failures);
        }
    }

    fn list_children(&self, context: &FieldContext<'s>) -> Vec<FieldContext<'s>> {
        let node = context.node;
        // For undeclared content, testing one level of members is sufficient.
        let allows_undeclared = |type_| {
            node.is_declared()
                && node.allows_type(type_)
                && !node.is_resource()
                && !node.is_in_metadata()
        };
        let keys = node
            .get_values()
            .filter(|values| !values.is_declared() && allows_undeclared(Type::Object))
            .map(|values| (PatternSegment::Values, values));
        let items = (node.schema.items.is_none() && allows_undeclared(Type::Array))
            .then(|| (PatternSegment::Items, node.get_items()));
        let is_type_field = |segment: &PatternSegment| match segment {
            PatternSegment::Field(name) if node.role == NodeRole::Root => {
                name == "apiVersion" || name == "kind"
            }
            _ => false,
        };
        (node.iter_children().chain(keys).chain(items))
            .filter(|(segment, _)| !is_type_field(segment))
            .map(|(segment, child)| context.create_child(segment, child))
            .filter(|child| !self.exemptions.paths.contains(&child.path))
            .collect()
    }

    fn is_excluded_by_exemptions(&self, context: &FieldContext<'s>) -> bool {
        let arena = &self.solver.arena;
        let has_field = context.build_goals(arena, &Vec::new(), arena.build_is_present())[0];
        !self.exemptions.paths.is_empty()
            && self.find_object(has_field) != Err(SolverError::Unsatisfiable)
    }

    /// Generates a sample for each variant of the field's value, within the enclosing variants of
    /// `samples`.
    fn sample_variants(
        &self,
        context: &FieldContext<'s>,
        samples: &[FieldSample],
        findings: &mut Findings,
    ) -> Vec<FieldSample> {
        let arena = &self.solver.arena;
        arena.budget.start_query();
        let (variant_formulas, mut variant_samples) =
            (context.build_variant_formulas(arena), Vec::new());
        let covers_all_combinations = variant_formulas.len() * samples.len() <= MAX_COMBINATIONS;
        for (index, variant) in variant_formulas.into_iter().enumerate() {
            let (initial_count, mut is_undecided) = (variant_samples.len(), false);
            for sample in samples {
                let variants = sample
                    .variants
                    .iter()
                    .copied()
                    .chain([(context.path.0.len(), variant)])
                    .collect();
                match self.generate_sample(context, variants, arena.build_is_set()) {
                    Ok(sample) => variant_samples.push(sample),
                    Err(error) => is_undecided |= error == SolverError::Unknown,
                }
                if variant_samples.len() > initial_count && !covers_all_combinations && index > 0 {
                    break;
                }
            }
            if is_undecided && variant_samples.len() == initial_count {
                findings.record_untested_field(&context.path, "one of its variants");
            }
        }
        // A tag value and its branch produce the same object.
        let mut seen = HashSet::new();
        variant_samples
            .retain(|sample| seen.insert((sample.object.clone(), sample.location.pointer.clone())));
        variant_samples
    }

    fn run_probe(
        &self,
        context: &FieldContext<'s>,
        samples: &[&FieldSample],
        probe: &ProbeValue,
        findings: &mut Findings,
    ) {
        let arena = &self.solver.arena;
        let (mut is_reached, mut is_undecided) = (false, false);
        for sample in samples {
            arena.budget.start_query();
            let object = sample.with_value(probe.value.clone());
            if arena.may_satisfy(self.exemptions.formula, Some(&object))
                && self.compare_with_sample(context, sample, Some(object), findings)
            {
                is_reached = true;
            } else if let Some(goal) =
                probe.goal.filter(|_| context.is_constrained || !self.exemptions.paths.is_empty())
                && self.solver.is_storable(context.node, &probe.value)
            {
                match self.generate_sample(context, sample.variants.clone(), goal) {
                    Ok(other) => {
                        findings.record_failures(
                            &context.path,
                            Attribution::SelectedByEnum,
                            &other.object,
                            other.outcome.get_failures(),
                        );
                        is_reached = true;
                    }
                    Err(error) => is_undecided |= error == SolverError::Unknown,
                }
            }
        }
        if probe.is_required && is_undecided && !is_reached {
            findings.record_untested_field(
                &context.path,
                format!("the value {}", ValueSummary(&probe.value)),
            );
        }
    }

    /// Tests `changed`, which differs from `sample` only at the field. Returns whether the server
    /// accepts it.
    fn compare_with_sample(
        &self,
        context: &FieldContext<'s>,
        sample: &FieldSample,
        changed: Option<Value>,
        findings: &mut Findings,
    ) -> bool {
        let Some(changed) = changed else { return false };
        let outcome = self.get_outcome(&changed);
        if outcome == Outcome::Rejected {
            return false;
        }
        let attribution = if context.node.schema.enum_.is_empty() {
            Attribution::Caused
        } else {
            Attribution::SelectedByEnum
        };
        for (object, own, other) in
            [(&changed, &outcome, &sample.outcome), (&sample.object, &sample.outcome, &outcome)]
        {
            let failures = own.get_failures().iter();
            let distinct = failures.filter(|failure| !other.get_failures().contains(failure));
            findings.record_failures(&context.path, attribution, object, distinct);
        }
        true
    }

    /// Returns the field's value in `sample` with as many optional fields as are compatible, to
    /// detect errors that involve two fields.
    fn with_all_fields(&self, context: &FieldContext<'s>, sample: &FieldSample) -> Option<Value> {
        let (arena, node) = (&self.solver.arena, context.node);
        let mut value = sample
            .object
            .pointer(&sample.location.pointer)
            .filter(|value| value.is_object())?
            .clone();
        let variant = sample
            .variants
            .iter()
            .filter(|(depth, _)| *depth == context.path.0.len())
            .map(|(_, variant)| *variant);
        let is_unconstrained = node.schema.branches().next().is_none()
            && node.schema.validations.is_empty()
            && node.schema.max_properties.is_none();
        let validity = arena.build_conjunction(variant.chain([arena.build_validity(node)]));
        for name in node.schema.properties.keys().filter(|_| node.schema.properties.len() > 1) {
            let path = context.path.join_field(name);
            if value.get(name).is_some() || self.exemptions.has_path_at_or_below(&path) {
                continue;
            }
            let Some(field) = node
                .get_field(name)
                .and_then(|field| self.solver.run_query(field, arena.build_is_set()).ok())
            else {
                continue;
            };
            value[name] = field;
            if !is_unconstrained && !arena.may_satisfy(validity, Some(&value)) {
                value.as_object_mut()?.remove(name);
            }
        }
        Some(value)
    }
}
