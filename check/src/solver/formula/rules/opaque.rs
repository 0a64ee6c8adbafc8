//! Abstracts the subexpressions that formulas cannot express as opaque predicates, so that equal
//! subexpressions share one.

use super::{RuleTranslator, TruthConditions};
use crate::cel::language::types::CelKind;
use crate::go::format::time::parse_go_duration;
use crate::solver::formula::{Formula, OpaqueTerm, Predicate};
use crate::solver::term::{FieldReference, FieldType, GENERIC_MACRO, RuleVariable, Term};
use cel::common::ast::operators::{CONDITIONAL, LOGICAL_AND, LOGICAL_OR};
use serde_json::{Number, Value};
use std::cmp::Ordering::{self, Equal};

impl RuleTranslator<'_, '_> {
    /// Abstracts a comparison so that the three orderings of `left` and `right` are mutually
    /// exclusive, in either operand order.
    pub(super) fn abstract_comparison(
        &self,
        left: &Term,
        order: Ordering,
        right: &Term,
    ) -> TruthConditions {
        match (evaluate_numeric_literal(left), evaluate_numeric_literal(right)) {
            (_, Some(bound)) => return self.abstract_numeric_comparison(left, order, &bound),
            (Some(bound), _) => {
                return self.abstract_numeric_comparison(right, order.reverse(), &bound);
            }
            _ => {}
        }
        let prefix = self.find_common_prefix(&[left, right]);
        let [left_text, right_text] = [left, right].map(|term| self.format_key(term, prefix.len()));
        if left_text > right_text {
            return self.abstract_comparison(right, order.reverse(), left);
        }
        let build_named = |name| {
            self.build_opaque_predicate(
                prefix,
                &[left, right],
                format!("{name}({left_text},{right_text})"),
            )
        };
        let (mut is_equal, mut is_total) = (build_named("equal"), false);
        if let (Term::Read(left), Term::Read(right)) = (left, right) {
            let is_read = |reference: &FieldReference| {
                self.build_field_is_set(reference.variable, &reference.fields).is_some()
            };
            let is_typed = !matches!(left.type_, FieldType::IntOrString | FieldType::Unknown);
            is_total = is_read(left)
                && is_read(right)
                && (order == Equal || is_typed && left.type_ == right.type_);
            let is_parsed = matches!(
                left.type_,
                FieldType::Builtin(CelKind::Bytes | CelKind::Timestamp | CelKind::Duration)
            );
            let compares_old_and_new =
                left.fields == right.fields && left.variable != right.variable;
            if compares_old_and_new && self.subject == RuleVariable::New && !is_parsed {
                is_equal = self.build_at_fields(prefix, self.arena.build_is_unchanged());
            }
        }
        let definedness = if order == Equal { "comparable" } else { "ordered" };
        let defined = [
            self.build_read_preconditions(left),
            self.build_read_preconditions(right),
            if is_total { Formula::TRUE } else { build_named(definedness) },
        ];
        self.build_conditions(
            self.arena.build_conjunction(defined),
            self.select_by_order(order, is_equal, build_named("less")),
        )
    }

    /// Abstracts a comparison of `term` with `bound`, so that comparisons with different bounds can
    /// imply each other.
    fn abstract_numeric_comparison(
        &self,
        term: &Term,
        order: Ordering,
        bound: &Number,
    ) -> TruthConditions {
        let prefix = self.find_common_prefix(&[term]);
        let text = self.format_key(term, prefix.len());
        let definedness = self.build_opaque_predicate(
            prefix,
            &[term],
            format!("{}({text})", if order == Equal { "defined" } else { "number" }),
        );
        let compares = self.arena.intern_predicate(Predicate::OpaqueNumber(
            self.create_opaque_term(&[term], text),
            order,
            bound.clone(),
        ));
        self.build_conditions(
            self.arena.build_conjunction([self.build_read_preconditions(term), definedness]),
            self.build_at_fields(prefix, compares),
        )
    }

    pub(super) fn abstract_term(&self, term: &Term) -> TruthConditions {
        let prefix = self.find_common_prefix(&[term]);
        let build_named = |name| {
            self.build_opaque_predicate(
                prefix,
                &[term],
                format!("{name}({})", self.format_key(term, prefix.len())),
            )
        };
        self.build_conditions(
            self.arena
                .build_conjunction([self.build_read_preconditions(term), build_named("defined")]),
            build_named("true"),
        )
    }

    /// Builds "all fields that `term` unconditionally reads are set".
    fn build_read_preconditions(&self, term: &Term) -> Formula {
        match term {
            Term::Read(reference) if !reference.fields.is_empty() => self
                .build_field_is_set(reference.variable, &reference.fields)
                .unwrap_or(Formula::TRUE),
            Term::Macro(_, range, _) => self.build_read_preconditions(range),
            Term::Call(name, operands) => match name.as_str() {
                LOGICAL_AND | LOGICAL_OR | "optional" => Formula::TRUE,
                CONDITIONAL | GENERIC_MACRO | "or" | "orValue" | "_[?_]" | "_[_]" => {
                    self.build_read_preconditions(&operands[0])
                }
                _ => self.arena.build_conjunction(
                    operands.iter().map(|operand| self.build_read_preconditions(operand)),
                ),
            },
            _ => Formula::TRUE,
        }
    }

    fn is_subject_reference(&self, reference: &FieldReference) -> bool {
        reference.variable == self.subject
            || self.subject == RuleVariable::New && reference.variable == RuleVariable::Old
    }

    fn is_inner_reference(&self, reference: &FieldReference) -> bool {
        matches!(reference.variable, RuleVariable::Bound(depth) if depth >= self.depth)
    }

    /// Returns the longest common path prefix of the references in `terms`. It makes a rule on a
    /// field equal to the same rule on its parent.
    fn find_common_prefix<'t>(&self, terms: &[&'t Term]) -> &'t [String] {
        let references = terms
            .iter()
            .flat_map(|term| term.collect_references())
            .filter(|reference| !self.is_inner_reference(reference));
        let paths = references.map(|reference| {
            if self.is_subject_reference(reference) { &reference.fields[..] } else { &[] }
        });
        paths
            .reduce(|left, right| {
                &left[..left.iter().zip(right).take_while(|(left, right)| left == right).count()]
            })
            .unwrap_or_default()
    }

    fn build_opaque_predicate(&self, prefix: &[String], terms: &[&Term], text: String) -> Formula {
        self.build_at_fields(
            prefix,
            self.arena.intern_predicate(Predicate::Opaque(self.create_opaque_term(terms, text))),
        )
    }

    fn create_opaque_term(&self, terms: &[&Term], text: String) -> OpaqueTerm {
        let mut references = terms.iter().flat_map(|term| term.collect_references());
        let context = if references.all(|reference| {
            self.is_subject_reference(reference) || self.is_inner_reference(reference)
        }) {
            ""
        } else {
            &self.context
        };
        self.arena.budget.consume_steps(text.len() / 16);
        let calls_dyn = terms.iter().any(|term| term.calls_function("dyn"));
        OpaqueTerm::Expression { key: format!("{context}{text}"), calls_dyn }
    }

    /// Returns a key that two terms share only if they compute the same result from the value at
    /// the first `prefix` fields.
    fn format_key(&self, term: &Term, prefix: usize) -> String {
        let list = |terms: &[Term]| {
            terms.iter().map(|term| self.format_key(term, prefix)).collect::<Vec<_>>().join(",")
        };
        let format_reference = |format_reference: &FieldReference| {
            let fields = &format_reference.fields
                [if self.is_subject_reference(format_reference) { prefix } else { 0 }..];
            match format_reference.variable {
                variable if variable == self.subject => format!("self{fields:?}"),
                RuleVariable::Bound(depth) if depth >= self.depth => {
                    format!("inner{}{fields:?}", depth - self.depth)
                }
                variable => format!("{variable:?}{fields:?}"),
            }
        };
        // These types interpret the same JSON differently.
        let format_type_suffix = |type_| match type_ {
            FieldType::Builtin(
                kind @ (CelKind::Double | CelKind::Bytes | CelKind::Timestamp | CelKind::Duration),
            ) => format!("{kind:?}"),
            _ => String::new(),
        };
        match term {
            Term::Literal(value) => value.to_string(),
            Term::Read(reference) => {
                format_reference(reference)
                    + &format_type_suffix(reference.type_)
                    + &reference.element_type.map_or_default(format_type_suffix)
            }
            Term::Has(reference) => format!("has({})", format_reference(reference)),
            Term::List(items) => format!("[{}]", list(items)),
            Term::Call(name, operands) => format!("{name}({})", list(operands)),
            Term::Macro(name, range, body) => {
                format!(
                    "{name:?}({},{})",
                    self.format_key(range, prefix),
                    self.format_key(body, prefix)
                )
            }
        }
    }
}

/// Returns the value of a number literal, or the nanoseconds of a duration literal.
fn evaluate_numeric_literal(term: &Term) -> Option<Number> {
    match term {
        Term::Literal(value) => value.as_number().cloned(),
        Term::Call(name, operands)
            if let ("duration", [Term::Literal(Value::String(text))]) =
                (name.as_str(), &operands[..]) =>
        {
            parse_go_duration(text).map(Number::from)
        }
        _ => None,
    }
}
