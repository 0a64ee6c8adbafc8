//! Recognizes uniqueness rules such as `self.all(a, self.exists_one(b, a.name == b.name))`.
//!
//! They have many syntactic forms, so the inner predicate is evaluated on every relation that two
//! items can have.

use super::{RuleTranslator, TruthConditions};
use crate::cel::language::types::CelKind;
use crate::solver::formula::{JsonKind, Predicate};
use crate::solver::term::{FieldReference, FieldType, MacroKind, RuleVariable, Term};
use cel::common::ast::operators::{
    CONDITIONAL, EQUALS, LOGICAL_AND, LOGICAL_NOT, LOGICAL_OR, NOT_EQUALS,
};
use std::collections::{BTreeMap, BTreeSet};

const MAX_KEYS: usize = 5;

/// The relation between two items in one field.
#[derive(Clone, Copy, PartialEq)]
enum KeyRelation {
    Equal,
    Different,
    InNeither,
    OnlyInFirst,
    OnlyInSecond,
}

/// Two items, represented by their relation in each field that the predicate reads. An empty path
/// is the whole item.
#[derive(Clone)]
struct ItemPair<'t> {
    first: RuleVariable,
    relations: BTreeMap<&'t [String], KeyRelation>,
}

impl RuleTranslator<'_, '_> {
    /// Translates `list.all(a, predicate)`, if `predicate` requires that no other item has the keys
    /// of `a`.
    ///
    /// `fallback` applies to a list in which a key is null, or a key that `predicate` requires is
    /// missing.
    pub(super) fn translate_uniqueness(
        &self,
        list: &FieldReference,
        predicate: &Term,
        fallback: TruthConditions,
    ) -> Option<TruthConditions> {
        let (arena, duplicate_predicate) = (self.arena, find_duplicate_predicate(list, predicate)?);
        let keys = find_compared_keys(duplicate_predicate, self.depth)?;
        let is_usable = keys.iter().map(|(key, is_required)| {
            self.build_at_fields(
                key,
                if *is_required {
                    arena.build_is_set()
                } else {
                    !arena.build_has_kind(JsonKind::Null)
                },
            )
        });
        let is_usable = arena.build_conjunction(is_usable.chain([arena.build_is_set()]));
        let has_usable_keys =
            self.translate_field_predicate(list, !arena.build_any_item(!is_usable))?.when_true;
        let has_duplicates = arena.intern_predicate(Predicate::HasDuplicates(
            keys.iter().flat_map(|(key, _)| *key).cloned().collect(),
        ));
        let has_duplicates = self.build_at_fields(&list.fields, has_duplicates);
        Some(TruthConditions {
            when_true: arena.build_conditional(
                has_usable_keys,
                !has_duplicates,
                fallback.when_true,
            ),
            when_false: arena.build_conditional(
                has_usable_keys,
                has_duplicates,
                fallback.when_false,
            ),
        })
    }
}

/// Returns the inner predicate of `list.exists_one(b, ...)` or `list.filter(b, ...).size() == 1`.
fn find_duplicate_predicate<'t>(list: &FieldReference, predicate: &'t Term) -> Option<&'t Term> {
    let (range, condition) = match predicate {
        Term::Macro(MacroKind::ExistsOne, range, condition) => (range, condition),
        Term::Call(name, sides) if name == EQUALS && sides[1] == Term::Literal(1.into()) => {
            let Term::Call(name, operands) = &sides[0] else { return None };
            let ("size", [Term::Macro(MacroKind::Filter, range, condition)]) =
                (name.as_str(), &operands[..])
            else {
                return None;
            };
            (range, condition)
        }
        _ => return None,
    };
    let is_list = list.type_ == FieldType::Builtin(CelKind::List);
    matches!(&**range, Term::Read(inner) if inner == list && is_list).then_some(condition)
}

/// Returns the keys whose equality is equivalent to `duplicate_predicate`, each with whether the
/// predicate fails if it is missing.
fn find_compared_keys(duplicate_predicate: &Term, depth: usize) -> Option<Vec<(&[String], bool)>> {
    use KeyRelation::*;
    let (references, items) =
        (duplicate_predicate.collect_references(), [depth, depth + 1].map(RuleVariable::Bound));
    let is_key = |reference: &&FieldReference| {
        let is_scalar = matches!(
            reference.type_,
            FieldType::Builtin(CelKind::String | CelKind::Int | CelKind::Bool)
        );
        items.contains(&reference.variable) && reference.fields.len() <= 1 && is_scalar
    };
    let keys: BTreeSet<_> = references.iter().map(|reference| &reference.fields[..]).collect();
    if !references.iter().all(is_key) || !(1..=MAX_KEYS).contains(&keys.len()) {
        return None;
    }
    let equal_pair =
        ItemPair { first: items[0], relations: keys.iter().map(|key| (*key, Equal)).collect() };
    let keys: Vec<_> = keys
        .into_iter()
        .map(|key| {
            (
                key,
                equal_pair
                    .with_relation(key, InNeither)
                    .evaluate_term(duplicate_predicate)
                    .is_none(),
            )
        })
        .collect();
    let pairs = keys.iter().fold(vec![equal_pair], |pairs, (key, is_required)| {
        let relations = &[Equal, Different, InNeither, OnlyInFirst, OnlyInSecond]
            [..if *is_required { 2 } else { 5 }];
        pairs
            .iter()
            .flat_map(|pair| relations.iter().map(|relation| pair.with_relation(key, *relation)))
            .collect()
    });
    let has_equal_keys = |pair: &ItemPair| {
        pair.relations.values().all(|relation| matches!(relation, Equal | InNeither))
    };
    pairs
        .iter()
        .all(|pair| pair.evaluate_term(duplicate_predicate) == Some(has_equal_keys(pair)))
        .then_some(keys)
}

impl<'t> ItemPair<'t> {
    fn with_relation(&self, key: &'t [String], relation: KeyRelation) -> Self {
        let mut pair = self.clone();
        pair.relations.insert(key, relation);
        pair
    }

    fn has_field(&self, reference: &FieldReference) -> bool {
        match self.relations[&reference.fields[..]] {
            KeyRelation::Equal | KeyRelation::Different => true,
            KeyRelation::InNeither => false,
            relation => {
                (relation == KeyRelation::OnlyInFirst) == (reference.variable == self.first)
            }
        }
    }

    /// Evaluates `term` on this pair. Returns `None` for an error, or if `relations` do not
    /// determine the result.
    fn evaluate_term(&self, term: &Term) -> Option<bool> {
        let (name, operands) = match term {
            Term::Literal(value) => return value.as_bool(),
            Term::Has(reference) => return Some(self.has_field(reference)),
            Term::Call(name, operands) => (name.as_str(), &operands[..]),
            _ => return None,
        };
        match (name, operands) {
            (LOGICAL_NOT, [inner]) => self.evaluate_term(inner).map(|value| !value),
            (LOGICAL_AND | LOGICAL_OR, _) => {
                let short_circuit_value = name == LOGICAL_OR;
                let values: Vec<_> =
                    operands.iter().map(|operand| self.evaluate_term(operand)).collect();
                if values.contains(&Some(short_circuit_value)) {
                    Some(short_circuit_value)
                } else {
                    (!values.contains(&None)).then_some(!short_circuit_value)
                }
            }
            (CONDITIONAL, [condition, if_true, if_false]) => {
                self.evaluate_term(if self.evaluate_term(condition)? { if_true } else { if_false })
            }
            (EQUALS | NOT_EQUALS, [Term::Read(left), Term::Read(right)]) => {
                let is_same_key = left.fields == right.fields && left.variable != right.variable;
                let is_equal = self.relations[&left.fields[..]] == KeyRelation::Equal;
                (is_same_key && self.has_field(left) && self.has_field(right))
                    .then_some(is_equal == (name == EQUALS))
            }
            (EQUALS | NOT_EQUALS, [left, right]) => {
                Some((self.evaluate_term(left)? == self.evaluate_term(right)?) == (name == EQUALS))
            }
            _ => None,
        }
    }
}
