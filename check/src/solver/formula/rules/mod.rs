//! Translates a CEL rule to formulas. Unsupported subexpressions become opaque predicates.

mod opaque;
mod string_functions;
mod uniqueness;

use super::{Formula, FormulaArena, JsonKind, OpaqueTerm, Predicate, compare_numbers};
use crate::cel::language::types::CelKind;
use crate::solver::schema_node::SchemaNode;
use crate::solver::term::{FieldReference, FieldType, MacroKind, RuleVariable, Term};
use cel::common::ast::operators::{
    ADD, CONDITIONAL, EQUALS, GREATER, GREATER_EQUALS, IN, LESS, LESS_EQUALS, LOGICAL_AND,
    LOGICAL_NOT, LOGICAL_OR, MODULO, NOT_EQUALS,
};
use serde_json::Value;
use std::cmp::Ordering::{self, Equal, Greater, Less};

/// The conditions under which an expression is true and false. If neither applies, it is an error.
#[derive(Clone, Copy)]
pub(crate) struct TruthConditions {
    pub when_true: Formula,
    pub when_false: Formula,
}

impl TruthConditions {
    fn to_negation(self) -> Self {
        TruthConditions { when_true: self.when_false, when_false: self.when_true }
    }
}

impl<'s> FormulaArena<'s> {
    /// Translates `term`. `has_old_value` is the condition that `oldSelf` exists.
    pub fn translate_condition(&self, term: &Term, has_old_value: Formula) -> TruthConditions {
        RuleTranslator {
            arena: self,
            has_old_value,
            subject: RuleVariable::New,
            depth: 0,
            context: String::new(),
        }
        .translate_or_abstract_term(term)
    }

    /// Builds "the request is an update with an old value at this node".
    pub fn build_has_old_value(&self) -> Formula {
        self.intern_predicate(Predicate::Opaque(OpaqueTerm::HasOldValue))
    }

    /// Builds "`self == oldSelf` at this node".
    pub fn build_is_unchanged(&self) -> Formula {
        self.intern_predicate(Predicate::Opaque(OpaqueTerm::Unchanged))
    }

    /// Builds the axioms that relate `node` to its fields on an update: which fields have an old
    /// value if `node` has one, and which are unchanged if `node` is.
    pub(super) fn build_update_axioms(&self, node: SchemaNode<'s>) -> Formula {
        let (schema, has_old_value) = (node.schema, self.build_has_old_value());
        let always_present = schema.properties.iter().filter(|(name, field)| {
            schema.type_.is_some()
                && !field.nullable
                && (field.default.is_some() || schema.required.contains(name))
        });
        let always_present = self.build_conjunction(
            always_present.map(|(name, _)| self.build_field(name, has_old_value)),
        );
        // The server's equality can match a null field against a different field.
        let is_exact =
            schema.type_.is_some() && schema.properties.values().all(|field| !field.nullable);
        let fields_unchanged = self.build_disjunction([
            self.build_conjunction([!self.build_is_set(), !has_old_value]),
            self.build_conjunction([self.build_is_set(), has_old_value, self.build_is_unchanged()]),
        ]);
        let fields_unchanged = self.build_conjunction(
            schema
                .properties
                .keys()
                .filter(|_| is_exact)
                .map(|name| self.build_field(name, fields_unchanged)),
        );
        let no_old_fields = self.build_conjunction(
            schema.properties.keys().map(|name| !self.build_field(name, has_old_value)),
        );
        self.build_conjunction([
            self.build_conditional(has_old_value, always_present, no_old_fields),
            self.build_implication(
                self.build_conjunction([has_old_value, self.build_is_unchanged()]),
                fields_unchanged,
            ),
        ])
    }
}

/// An integer expression as formulas: when it is defined, and when it is at least a given number.
type CountEncoding<'t> = (Formula, Box<dyn Fn(usize) -> Formula + 't>);

/// Translates terms to formulas about `subject`, which is `self` or the variable of the innermost
/// macro.
struct RuleTranslator<'l, 's> {
    arena: &'l FormulaArena<'s>,
    has_old_value: Formula,
    subject: RuleVariable,
    /// The number of enclosing macros.
    depth: usize,
    /// The ranges of the enclosing macros, which identify the variables other than `subject`.
    context: String,
}

impl RuleTranslator<'_, '_> {
    fn translate_or_abstract_term(&self, term: &Term) -> TruthConditions {
        // Conditionals inside comparisons expand exponentially, so a term stays opaque once the
        // budget is exhausted.
        let translated = self.arena.budget.consume_steps(4).then(|| {
            self.translate_term(term).or_else(|| {
                self.translate_branches(term, |branch| self.translate_or_abstract_term(branch))
            })
        });
        translated.flatten().unwrap_or_else(|| self.abstract_term(term))
    }

    /// Applies `translate` to both branches of a conditional inside `term`, and joins the results.
    fn translate_branches(
        &self,
        term: &Term,
        translate: impl Fn(&Term) -> TruthConditions,
    ) -> Option<TruthConditions> {
        let (condition, [if_true, if_false]) = term.split_conditional()?;
        Some(self.translate_conditional(
            self.translate_or_abstract_term(condition),
            translate(&if_true),
            translate(&if_false),
        ))
    }

    fn translate_term(&self, term: &Term) -> Option<TruthConditions> {
        let arena = self.arena;
        match term {
            Term::Literal(Value::Bool(value)) => {
                Some(self.build_conditions(Formula::TRUE, Formula::TRUE.with_polarity(*value)))
            }
            Term::Read(reference) if reference.type_ == FieldType::Builtin(CelKind::Bool) => {
                self.translate_field_predicate(reference, arena.build_equals(&true.into()))
            }
            Term::Has(reference) => {
                let parent = reference
                    .fields
                    .split_last()
                    .map(|(_, parent)| self.build_field_is_set(reference.variable, parent));
                let parent = parent.unwrap_or(Some(Formula::TRUE))?;
                let is_set = match (reference.variable, reference.fields.is_empty()) {
                    (RuleVariable::Old, true) => {
                        (self.subject == RuleVariable::New).then_some(self.has_old_value)
                    }
                    _ => self.build_field_is_set(reference.variable, &reference.fields),
                };
                Some(self.build_conditions(parent, is_set?))
            }
            Term::Macro(name, range, predicate) => self.translate_macro(*name, range, predicate),
            Term::Call(name, operands) => self.translate_call(name, operands),
            _ => None,
        }
    }

    fn translate_call(&self, name: &str, operands: &[Term]) -> Option<TruthConditions> {
        match (name, operands) {
            (LOGICAL_NOT, [inner]) => Some(self.translate_or_abstract_term(inner).to_negation()),
            (LOGICAL_AND, _) => Some(
                self.translate_disjunction(
                    operands.iter().map(|term| self.translate_or_abstract_term(term).to_negation()),
                )
                .to_negation(),
            ),
            (LOGICAL_OR, _) => Some(self.translate_disjunction(
                operands.iter().map(|term| self.translate_or_abstract_term(term)),
            )),
            (NOT_EQUALS, [left, right]) => {
                Some(self.translate_comparison(left, Equal, right).to_negation())
            }
            (GREATER_EQUALS, [left, right]) => {
                Some(self.translate_comparison(left, Less, right).to_negation())
            }
            (LESS_EQUALS, [left, right]) => {
                Some(self.translate_comparison(left, Greater, right).to_negation())
            }
            (EQUALS, [left, right]) => Some(self.translate_comparison(left, Equal, right)),
            (LESS, [left, right]) => Some(self.translate_comparison(left, Less, right)),
            (GREATER, [left, right]) => Some(self.translate_comparison(left, Greater, right)),
            (IN, [left, Term::List(members)]) => self.translate_membership(left, members),
            (IN, [Term::Literal(text @ Value::String(_)), Term::Read(list)])
                if list.type_ == FieldType::Builtin(CelKind::List) =>
            {
                let is_of_strings = list.element_type == Some(FieldType::Builtin(CelKind::String));
                self.translate_field_predicate(
                    list,
                    self.arena.build_any_item(self.arena.build_equals(text)),
                )
                .filter(|_| is_of_strings)
            }
            _ => self.translate_string_function(name, operands),
        }
    }

    /// Translates `left in members`, if `members` are literals or lists of literals.
    fn translate_membership(&self, left: &Term, members: &[Term]) -> Option<TruthConditions> {
        let as_string = |member: &Term| match member {
            Term::Literal(text @ Value::String(_)) => Some(text.clone()),
            _ => None,
        };
        if let Term::Read(reference) = left
            && reference.type_ == FieldType::Builtin(CelKind::String)
            && let Some(texts) = members.iter().map(as_string).collect::<Option<Vec<_>>>()
            && let Some(conditions) =
                self.translate_field_predicate(reference, self.arena.build_one_of(texts))
        {
            return Some(conditions);
        }
        let is_literal = |member: &Term| {
            matches!(member, Term::Literal(_)) || member.get_literal_size().is_some()
        };
        (!members.is_empty() && members.iter().all(is_literal)).then(|| {
            self.translate_disjunction(
                members.iter().map(|member| self.translate_comparison(left, Equal, member)),
            )
        })
    }

    /// Builds the conditions of an expression that has a value if `defined`, and whose value is
    /// `is_true`.
    fn build_conditions(&self, defined: Formula, is_true: Formula) -> TruthConditions {
        TruthConditions {
            when_true: self.arena.build_conjunction([defined, is_true]),
            when_false: self.arena.build_conjunction([defined, !is_true]),
        }
    }

    fn build_is_defined(&self, truth: TruthConditions) -> Formula {
        self.arena.build_disjunction([truth.when_true, truth.when_false])
    }

    /// Translates CEL's `||`, in which a true operand suppresses an error in any other.
    fn translate_disjunction(
        &self,
        parts: impl Iterator<Item = TruthConditions>,
    ) -> TruthConditions {
        let (if_true, if_false): (Vec<_>, Vec<_>) =
            parts.map(|part| (part.when_true, part.when_false)).unzip();
        TruthConditions {
            when_true: self.arena.build_disjunction(if_true),
            when_false: self.arena.build_conjunction(if_false),
        }
    }

    fn translate_conditional(
        &self,
        condition: TruthConditions,
        if_true: TruthConditions,
        if_false: TruthConditions,
    ) -> TruthConditions {
        let arena = self.arena;
        let select_branch = |if_true, if_false| {
            arena.build_disjunction([
                arena.build_conjunction([condition.when_true, if_true]),
                arena.build_conjunction([condition.when_false, if_false]),
            ])
        };
        TruthConditions {
            when_true: select_branch(if_true.when_true, if_false.when_true),
            when_false: select_branch(if_true.when_false, if_false.when_false),
        }
    }

    fn build_at_fields(&self, fields: &[String], inner: Formula) -> Formula {
        fields.iter().rev().fold(inner, |inner, name| self.arena.build_field(name, inner))
    }

    /// Builds "reading `fields` of `variable` succeeds".
    fn build_field_is_set(&self, variable: RuleVariable, fields: &[String]) -> Option<Formula> {
        let arena = self.arena;
        match variable {
            // Rules do not run on null, but a macro's variable may be null.
            RuleVariable::New if variable == self.subject && fields.is_empty() => {
                Some(Formula::TRUE)
            }
            _ if variable == self.subject => {
                Some(self.build_at_fields(fields, arena.build_is_set()))
            }
            RuleVariable::Old if self.subject == RuleVariable::New => Some(
                arena.build_conjunction(
                    (0..=fields.len())
                        .map(|end| self.build_at_fields(&fields[..end], self.has_old_value)),
                ),
            ),
            _ => None,
        }
    }

    fn translate_field_predicate(
        &self,
        reference: &FieldReference,
        is_true: Formula,
    ) -> Option<TruthConditions> {
        let defined = self
            .build_field_is_set(reference.variable, &reference.fields)
            .filter(|_| reference.variable == self.subject)?;
        Some(self.build_conditions(defined, self.build_at_fields(&reference.fields, is_true)))
    }

    /// Translates `is_true` on `reference`. It is an error if that is an int-or-string of another
    /// `kind`.
    fn translate_typed_predicate(
        &self,
        reference: &FieldReference,
        kind: JsonKind,
        is_true: Formula,
    ) -> Option<TruthConditions> {
        let has_type = if reference.type_ == FieldType::IntOrString {
            self.arena.build_has_kind(kind)
        } else {
            Formula::TRUE
        };
        Some(self.build_conditions(
            self.translate_field_predicate(reference, has_type)?.when_true,
            self.build_at_fields(&reference.fields, is_true),
        ))
    }

    /// Translates "`left` compares to `right` as `order`".
    fn translate_comparison(&self, left: &Term, order: Ordering, right: &Term) -> TruthConditions {
        let has_budget = self.arena.budget.consume_steps(4);
        let compare_directed = |left, order, right| {
            has_budget.then(|| self.translate_directed_comparison(left, order, right)).flatten()
        };
        let compare_branches = |left, order, right| {
            let translate = |branch: &Term| self.translate_comparison(branch, order, right);
            has_budget.then(|| self.translate_branches(left, translate)).flatten()
        };
        compare_directed(left, order, right)
            .or_else(|| compare_directed(right, order.reverse(), left))
            .or_else(|| compare_branches(left, order, right))
            .or_else(|| compare_branches(right, order.reverse(), left))
            .unwrap_or_else(|| self.abstract_comparison(left, order, right))
    }

    fn translate_directed_comparison(
        &self,
        left: &Term,
        order: Ordering,
        right: &Term,
    ) -> Option<TruthConditions> {
        let arena = self.arena;
        if let Term::Literal(Value::Number(limit)) = right
            && let Some(limit) = limit.as_i64()
            && let Some((defined, at_least)) = self.encode_count(left)
        {
            let at_least = |count: i64| usize::try_from(count).map_or(Formula::TRUE, &at_least);
            let (reaches, exceeds) = (at_least(limit), at_least(limit.saturating_add(1)));
            return Some(self.build_conditions(
                defined,
                self.select_by_order(order, arena.build_conjunction([reaches, !exceeds]), !reaches),
            ));
        }
        match (left, right) {
            (Term::Call(name, _), _) if name == CONDITIONAL => self
                .translate_branches(left, |branch| self.translate_comparison(branch, order, right)),
            (Term::List(left), Term::List(right))
                if order == Equal && left.len() == right.len() =>
            {
                // Unlike `&&`, a list literal fails if any of its items does.
                let items: Vec<_> = std::iter::zip(left, right)
                    .map(|(left, right)| self.translate_comparison(left, Equal, right))
                    .collect();
                Some(self.build_conditions(
                    arena.build_conjunction(items.iter().map(|item| self.build_is_defined(*item))),
                    arena.build_conjunction(items.iter().map(|item| item.when_true)),
                ))
            }
            (Term::Read(reference), Term::Literal(text @ Value::String(_)))
                if order == Equal
                    && reference.variable == RuleVariable::Old
                    && reference.type_ == FieldType::Builtin(CelKind::String) =>
            {
                let term = OpaqueTerm::OldValueEquals(text.clone());
                let is_equal = arena.intern_predicate(Predicate::Opaque(term));
                Some(self.build_conditions(
                    self.build_field_is_set(reference.variable, &reference.fields)?,
                    self.build_at_fields(&reference.fields, is_equal),
                ))
            }
            (Term::Literal(Value::Number(left)), Term::Literal(Value::Number(right))) => {
                Some(self.build_conditions(
                    Formula::TRUE,
                    Formula::TRUE.with_polarity(compare_numbers(left, right) == order),
                ))
            }
            (Term::Literal(left), Term::Literal(right)) if order == Equal => Some(
                self.build_conditions(Formula::TRUE, Formula::TRUE.with_polarity(left == right)),
            ),
            (Term::Read(reference), Term::Literal(literal)) => match (reference.type_, literal) {
                (FieldType::Builtin(CelKind::Int | CelKind::Double), Value::Number(bound)) => self
                    .translate_field_predicate(
                        reference,
                        arena.intern_predicate(Predicate::Compares(order, bound.clone())),
                    ),
                (FieldType::IntOrString, Value::Number(bound)) => {
                    let compares =
                        arena.intern_predicate(Predicate::Compares(order, bound.clone()));
                    if order == Equal {
                        self.translate_field_predicate(reference, compares)
                    } else {
                        self.translate_typed_predicate(reference, JsonKind::Integer, compares)
                    }
                }
                (
                    FieldType::Builtin(CelKind::String) | FieldType::IntOrString,
                    Value::String(_),
                )
                | (FieldType::Builtin(CelKind::Bool), Value::Bool(_)) => self
                    .translate_field_predicate(reference, arena.build_equals(literal))
                    .filter(|_| order == Equal),
                _ => None,
            },
            (Term::Read(list), Term::List(items))
                if list.type_ == FieldType::Builtin(CelKind::List) && items.is_empty() =>
            {
                self.translate_field_predicate(list, !arena.build_min_size(JsonKind::List, 1))
                    .filter(|_| order == Equal)
            }
            (Term::Call(name, parts), _)
                if let ("type", [Term::Read(reference)]) = (name.as_str(), &parts[..]) =>
            {
                self.translate_field_predicate(
                    reference,
                    arena.build_has_kind(parse_type_name(right)?),
                )
                .filter(|_| order == Equal && reference.type_ == FieldType::IntOrString)
            }
            (Term::Call(name, parts), Term::Literal(zero))
                if name == MODULO && order == Equal && *zero == 0 =>
            {
                let [Term::Read(reference), Term::Literal(Value::Number(factor))] = &parts[..]
                else {
                    return None;
                };
                let is_supported = reference.type_ == FieldType::Builtin(CelKind::Int)
                    && (1..1 << 53).contains(&factor.as_i64()?);
                self.translate_field_predicate(
                    reference,
                    arena.intern_predicate(Predicate::MultipleOf(factor.clone())),
                )
                .filter(|_| is_supported)
            }
            _ if order == Equal && is_condition(left) && is_condition(right) => {
                let right = self.translate_or_abstract_term(right);
                Some(self.translate_conditional(
                    self.translate_or_abstract_term(left),
                    right,
                    right.to_negation(),
                ))
            }
            _ => None,
        }
    }

    fn select_by_order(&self, order: Ordering, is_equal: Formula, is_less: Formula) -> Formula {
        if order == Equal {
            is_equal
        } else {
            self.arena.build_conjunction([!is_equal, is_less.with_polarity(order == Less)])
        }
    }

    fn encode_count(&self, term: &Term) -> Option<CountEncoding<'_>> {
        if let Term::Call(name, operands) = term
            && let ("size", [literal]) = (name.as_str(), &operands[..])
            && let Some(size) = literal.get_literal_size()
        {
            let at_least = move |count| Formula::TRUE.with_polarity(size >= count);
            return Some((Formula::TRUE, Box::new(at_least)));
        }
        if let Term::Call(name, operands) = term
            && let ("size", [Term::Macro(MacroKind::Filter, range, predicate)]) =
                (name.as_str(), &operands[..])
            && let Some(count) = self.encode_item_count(range, predicate)
        {
            return Some(count);
        }
        if let Term::Call(name, operands) = term
            && let ("size", [Term::Read(reference)]) = (name.as_str(), &operands[..])
        {
            let kind = match reference.type_ {
                FieldType::Builtin(CelKind::String) => JsonKind::String,
                FieldType::Builtin(CelKind::List) => JsonKind::List,
                FieldType::Builtin(CelKind::Map) => JsonKind::Object,
                _ => return None,
            };
            let defined = self
                .build_field_is_set(reference.variable, &reference.fields)
                .filter(|_| reference.variable == self.subject)?;
            let fields = reference.fields.clone();
            return Some((
                defined,
                Box::new(move |count| {
                    self.build_at_fields(&fields, self.arena.build_min_size(kind, count))
                }),
            ));
        }
        let (defined, counted) =
            self.translate_counted_conditions(find_counted_conditions(term, self.depth)?);
        Some((defined, Box::new(move |count| self.arena.build_threshold(count, counted.clone()))))
    }

    /// Encodes the number of items in `range` that satisfy `predicate`.
    fn encode_item_count(&self, range: &Term, predicate: &Term) -> Option<CountEncoding<'_>> {
        let Term::Read(list) = range else { return None };
        let is_set = self.build_field_is_set(list.variable, &list.fields);
        let is_set = is_set.filter(|_| {
            list.variable == self.subject && list.type_ == FieldType::Builtin(CelKind::List)
        })?;
        let (truth, fields) =
            (self.enter_macro(list).translate_or_abstract_term(predicate), list.fields.clone());
        let defined = self.arena.build_conjunction([
            is_set,
            !self
                .build_at_fields(&fields, self.arena.build_any_item(!self.build_is_defined(truth))),
        ]);
        Some((
            defined,
            Box::new(move |count| {
                self.build_at_fields(&fields, self.arena.build_item_count(count, truth.when_true))
            }),
        ))
    }

    /// Returns the translator for the predicate of a macro over `range`.
    fn enter_macro(&self, range: &FieldReference) -> Self {
        let context = format!("{}{:?}", self.context, range.fields);
        RuleTranslator {
            subject: RuleVariable::Bound(self.depth),
            depth: self.depth + 1,
            context,
            ..*self
        }
    }

    fn translate_counted_conditions(&self, conditions: Vec<&Term>) -> (Formula, Vec<Formula>) {
        let truths: Vec<_> =
            conditions.into_iter().map(|term| self.translate_or_abstract_term(term)).collect();
        let defined =
            self.arena.build_conjunction(truths.iter().map(|truth| self.build_is_defined(*truth)));
        (defined, truths.iter().map(|truth| truth.when_true).collect())
    }

    fn translate_macro(
        &self,
        name: MacroKind,
        range: &Term,
        predicate: &Term,
    ) -> Option<TruthConditions> {
        let arena = self.arena;
        if let Some(conditions) = find_listed_conditions(range, predicate, self.depth) {
            let (defined, counted) = self.translate_counted_conditions(conditions);
            return match name {
                MacroKind::All => {
                    Some(self.build_conditions(defined, arena.build_conjunction(counted)))
                }
                MacroKind::Exists => {
                    Some(self.build_conditions(defined, arena.build_disjunction(counted)))
                }
                MacroKind::ExistsOne => {
                    Some(self.build_conditions(defined, arena.build_exactly_one(&counted)))
                }
                MacroKind::Filter => None,
            };
        }
        if name == MacroKind::ExistsOne {
            let (defined, at_least) = self.encode_item_count(range, predicate)?;
            return Some(
                self.build_conditions(
                    defined,
                    arena.build_conjunction([at_least(1), !at_least(2)]),
                ),
            );
        }
        let (MacroKind::All | MacroKind::Exists, Term::Read(reference)) = (name, range) else {
            return None;
        };
        if reference.variable != self.subject
            || !matches!(reference.type_, FieldType::Builtin(CelKind::List | CelKind::Map))
        {
            return None;
        }
        let inner = self.enter_macro(reference);
        let short_circuit = if name == MacroKind::All {
            inner.translate_or_abstract_term(predicate).to_negation()
        } else {
            inner.translate_or_abstract_term(predicate)
        };
        let build_exists = |member| match reference.type_ {
            FieldType::Builtin(CelKind::Map) => self
                .build_at_fields(&reference.fields, arena.build_any_entry(member, Formula::TRUE)),
            _ => self.build_at_fields(&reference.fields, arena.build_any_item(member)),
        };
        let when_false = arena.build_conjunction([
            self.build_field_is_set(reference.variable, &reference.fields)?,
            !build_exists(!short_circuit.when_false),
        ]);
        let exists =
            TruthConditions { when_true: build_exists(short_circuit.when_true), when_false };
        Some(match name {
            MacroKind::All => self
                .translate_uniqueness(reference, predicate, exists.to_negation())
                .unwrap_or(exists.to_negation()),
            _ => exists,
        })
    }
}

/// Returns the JSON kind that `term` denotes, if it is `int`, `string` or `type('')`.
fn parse_type_name(term: &Term) -> Option<JsonKind> {
    let Term::Call(name, operands) = term else { return None };
    match (name.as_str(), &operands[..]) {
        ("int", []) => Some(JsonKind::Integer),
        ("string", []) | ("type", [Term::Literal(Value::String(_))]) => Some(JsonKind::String),
        _ => None,
    }
}

fn is_condition(term: &Term) -> bool {
    const OPERATORS: [&str; 10] = [
        LOGICAL_NOT,
        LOGICAL_AND,
        LOGICAL_OR,
        EQUALS,
        NOT_EQUALS,
        LESS,
        LESS_EQUALS,
        GREATER,
        GREATER_EQUALS,
        IN,
    ];
    match term {
        Term::Literal(value) => value.is_boolean(),
        Term::Read(reference) => reference.type_ == FieldType::Builtin(CelKind::Bool),
        Term::Call(name, _) => OPERATORS.contains(&name.as_str()),
        Term::Macro(name, ..) => *name != MacroKind::Filter,
        Term::Has(_) => true,
        Term::List(_) => false,
    }
}

/// Returns the conditions that `term` counts, if it has the form `(a ? 1 : 0) + (b ? 1 : 0)` or
/// `[a, b].filter(x, x).size()`.
fn find_counted_conditions(term: &Term, depth: usize) -> Option<Vec<&Term>> {
    let Term::Call(name, operands) = term else { return None };
    match (name.as_str(), &operands[..]) {
        (ADD, [left, right]) => Some(
            [find_counted_conditions(left, depth)?, find_counted_conditions(right, depth)?]
                .concat(),
        ),
        (CONDITIONAL, [condition, Term::Literal(if_true), Term::Literal(if_false)])
            if *if_true == 1 && *if_false == 0 =>
        {
            Some(vec![condition])
        }
        ("size", [Term::Macro(MacroKind::Filter, range, predicate)]) => {
            find_listed_conditions(range, predicate, depth)
        }
        _ => None,
    }
}

/// Returns the conditions in a macro such as `[a, b].exists_one(x, x)`. `predicate` may also be
/// `x == true`.
fn find_listed_conditions<'t>(
    range: &'t Term,
    predicate: &Term,
    depth: usize,
) -> Option<Vec<&'t Term>> {
    if range.get_literal_size() == Some(0) {
        return Some(Vec::new());
    }
    let tested = match predicate {
        Term::Call(name, operands)
            if name == EQUALS && operands[1] == Term::Literal(true.into()) =>
        {
            &operands[0]
        }
        other => other,
    };
    let (Term::List(items), Term::Read(reference)) = (range, tested) else { return None };
    let is_variable =
        reference.variable == RuleVariable::Bound(depth) && reference.fields.is_empty();
    (is_variable && items.iter().all(is_condition)).then(|| items.iter().collect())
}
