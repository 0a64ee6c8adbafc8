//! Runs a single rule, for the search for a value that passes or fails it.

use super::term::Term;
use crate::cel::language::schema::CelSchema;
use crate::cel::values::Value as CelValue;
use crate::go::pattern::PatternCache;
use crate::release::FeatureSet;
use crate::server::rules::compile::{CompiledExpression, RuleTree};
use crate::server::rules::runner::{RuleRunner, RuleVariables};
use serde_json::Value;
use std::hash::{Hash, Hasher};
use std::ptr;
use structural_schema_types::{Schema, Step, ValidationRule};

/// The result of running a rule on a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum RuleOutcome {
    Passed,
    Failed,
    /// The rule failed to evaluate, so the server rejects the value.
    Error,
}

/// A rule that the server runs, with the schema node that declares it.
#[derive(Clone, Copy)]
pub(crate) struct SingleRule<'s> {
    pub source: &'s ValidationRule,
    pub schema: &'s Schema,
    program: &'s CompiledExpression,
    is_on_root: bool,
}

impl RuleTree {
    /// Returns the rules declared directly on `schema`, from which this tree was compiled.
    pub fn iter_node_rules<'s>(
        &'s self,
        schema: &'s Schema,
        is_on_root: bool,
    ) -> impl Iterator<Item = SingleRule<'s>> {
        self.node_rules.iter().zip(&schema.validations).filter_map(move |(rule, source)| {
            Some(SingleRule { source, schema, program: rule.condition.as_ref().ok()?, is_on_root })
        })
    }

    /// Returns the rules of the child at `step`, unless the server skips that child.
    pub fn get_reachable_child(&self, step: Step) -> Option<&RuleTree> {
        self.get_child(step).filter(|rules| !rules.is_skipped)
    }
}

impl SingleRule<'_> {
    pub fn runs_on_create(&self) -> bool {
        !self.is_transition() || self.has_optional_old_self()
    }

    pub fn is_transition(&self) -> bool {
        self.program.uses_old_self
    }

    fn has_optional_old_self(&self) -> bool {
        self.source.optional_old_self == Some(true)
    }

    pub fn build_term(&self) -> Term {
        Term::new(
            &self.program.parsed.tree,
            CelSchema::new(self.schema, self.is_on_root),
            self.has_optional_old_self(),
        )
    }

    /// Runs the rule on `value`, whose defaults must be applied. Returns the outcome and the cost.
    pub fn run_rule(
        &self,
        features: FeatureSet,
        patterns: &PatternCache,
        value: &Value,
        old: Option<&Value>,
    ) -> (RuleOutcome, u64) {
        let old = old.filter(|old| !old.is_null());
        if value.is_null() || old.is_none() && !self.runs_on_create() {
            return (RuleOutcome::Passed, 0);
        }
        let convert = |json| {
            CelValue::from_json(json, CelSchema::new(self.schema, self.is_on_root), features)
        };
        let (variables, mut runner) = (
            RuleVariables { new: convert(value), old: old.map(convert) },
            RuleRunner::new(features, patterns),
        );
        let outcome =
            match runner.evaluate_program(self.program, &variables, self.has_optional_old_self()) {
                Ok(Ok(CelValue::Bool(true))) => RuleOutcome::Passed,
                Ok(Ok(_)) => RuleOutcome::Failed,
                Ok(Err(_)) | Err(_) => RuleOutcome::Error,
            };
        (outcome, runner.budget.get_spent_cost())
    }
}

impl PartialEq for SingleRule<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.source, other.source)
    }
}

impl Eq for SingleRule<'_> {}

impl Hash for SingleRule<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash(self.source, state);
    }
}
