//! Logical formulas over a JSON value, to which keywords, junctors and CEL rules are translated.

mod evaluate;
mod keywords;
mod rules;

pub(crate) use evaluate::{ItemIdentity, compare_numbers, evaluate_threshold, get_item_identity};
pub(crate) use keywords::{BranchKeyword, Constraint, ConstraintSource};

use super::budget::StepBudget;
use super::schema_node::SchemaNode;
use super::single_rule::{RuleOutcome, SingleRule};
use crate::diagnostics::field_pattern::{FieldPattern, PatternSegment};
use crate::go::pattern::PatternCache;
use crate::release::{FeatureSet, Release};
use evaluate::EnumIndex;
use serde_json::{Number, Value};
use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::HashMap;
use std::ops::Not;
use std::rc::Rc;

/// The id of a [`Predicate`] in a [`FormulaArena`], or its negation. Structurally equal formulas
/// have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Formula(u32);

impl Formula {
    pub const TRUE: Formula = Formula(0);
    pub const FALSE: Formula = Formula(1);

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// Returns this formula if `is_positive`, and otherwise its negation.
    pub fn with_polarity(self, is_positive: bool) -> Formula {
        if is_positive { self } else { !self }
    }
}

impl Not for Formula {
    type Output = Formula;

    fn not(self) -> Formula {
        Formula(self.0 ^ 1)
    }
}

/// A JSON type. `Missing` represents an absent field, so that formulas can refer to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum JsonKind {
    Missing,
    String,
    Integer,
    Boolean,
    Object,
    List,
    /// A number with a fraction, or outside the range of an `i64`.
    Float,
    Null,
}

impl JsonKind {
    /// All kinds, in the order of preference for examples.
    pub const ALL: [JsonKind; 8] = [
        JsonKind::Missing,
        JsonKind::String,
        JsonKind::Integer,
        JsonKind::Boolean,
        JsonKind::Object,
        JsonKind::List,
        JsonKind::Float,
        JsonKind::Null,
    ];

    pub fn from_value(value: Option<&Value>) -> JsonKind {
        match value {
            None => JsonKind::Missing,
            Some(Value::Null) => JsonKind::Null,
            Some(Value::Bool(_)) => JsonKind::Boolean,
            Some(Value::Number(number)) if number.is_i64() => JsonKind::Integer,
            Some(Value::Number(_)) => JsonKind::Float,
            Some(Value::String(_)) => JsonKind::String,
            Some(Value::Array(_)) => JsonKind::List,
            Some(Value::Object(_)) => JsonKind::Object,
        }
    }
}

/// A condition on a value. A predicate for one JSON type is false for every other type.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Predicate<'s> {
    /// `AtLeast(min_count, parts)`: at least `min_count` of `parts` are true. It represents
    /// conjunction, disjunction and thresholds.
    AtLeast(usize, Vec<Formula>),
    HasKind(JsonKind),
    /// `Enum(members)`: the value equals one of `members`, under the comparison of the `enum` keyword.
    Enum(Vec<Value>),
    /// `Compares(order, bound)`: the value is a number that compares to `bound` as `order`.
    Compares(Ordering, Number),
    MultipleOf(Number),
    /// `MinSize(kind, size)`: the value has `kind`, and at least `size` characters, items or keys.
    MinSize(JsonKind, usize),
    Matches(String),
    Format(String),
    /// The named field satisfies the formula. For a non-object, every field is missing.
    Field(String, Formula),
    /// `Items(min_count, formula)`: at least `min_count` items satisfy `formula`.
    Items(usize, Formula),
    /// Some key satisfies the first formula, and its value the second.
    Entry(Formula, Formula),
    /// `HasDuplicates(keys)`: two items are equal in `keys`, or entirely if `keys` is empty.
    HasDuplicates(Vec<String>),
    /// `RuleResult(rule, outcome)`: running `rule` on the value, as a create, has `outcome`.
    RuleResult(SingleRule<'s>, RuleOutcome),
    /// An uninterpreted condition. Equal terms have equal truth values.
    Opaque(OpaqueTerm),
    /// `OpaqueNumber(term, order, bound)`: the uninterpreted `term` compares to `bound` as `order`.
    OpaqueNumber(OpaqueTerm, Ordering, Number),
}

/// The identity of a condition or number that the solver cannot evaluate.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum OpaqueTerm {
    /// The request is an update, and the old object has a value at this node.
    HasOldValue,
    /// `self == oldSelf` at this node.
    Unchanged,
    /// The old value at this node equals this string.
    OldValueEquals(Value),
    /// The request had a null at this node before the server dropped it.
    SentAsNull,
    /// The value passes the server's validation of an embedded resource.
    ValidResource,
    /// A condition that is independent of all others, identified by a serial number.
    Fresh(usize),
    /// A part of a CEL rule. Expressions with equal `key`s compute the same result.
    Expression { key: String, calls_dyn: bool },
}

impl Predicate<'_> {
    /// Whether this predicate can be true for a value of `kind`.
    pub fn applies_to(&self, kind: JsonKind) -> bool {
        match self {
            Predicate::HasKind(expected_kind) | Predicate::MinSize(expected_kind, _) => {
                *expected_kind == kind
            }
            Predicate::Enum(_) => !matches!(kind, JsonKind::Missing | JsonKind::Null),
            Predicate::Compares(..) | Predicate::MultipleOf(_) => {
                matches!(kind, JsonKind::Integer | JsonKind::Float)
            }
            Predicate::Matches(_) | Predicate::Format(_) => kind == JsonKind::String,
            Predicate::Items(..) | Predicate::HasDuplicates(_) => kind == JsonKind::List,
            Predicate::Entry(..) => kind == JsonKind::Object,
            Predicate::AtLeast(..)
            | Predicate::Field(..)
            | Predicate::RuleResult(..)
            | Predicate::Opaque(_)
            | Predicate::OpaqueNumber(..) => true,
        }
    }
}

/// The kind of request that the formulas describe.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RequestMode {
    Create,
    /// A create or an update. A single value cannot represent an update, so this mode is only for
    /// proofs.
    Update,
    /// A create that is valid, except that rules may fail to evaluate.
    CreateWithErrors,
}

/// Creates and interns formulas.
pub(crate) struct FormulaArena<'s> {
    pub mode: RequestMode,
    pub features: FeatureSet<'static>,
    pub budget: StepBudget,
    /// The patterns whose compilation was already charged to `budget`.
    patterns: PatternCache,
    /// Each predicate, and whether it contains no [`Predicate::Opaque`].
    predicates: RefCell<Vec<(Rc<Predicate<'s>>, bool)>>,
    interned: RefCell<HashMap<Rc<Predicate<'s>>, Formula>>,
    constraint_cache: RefCell<HashMap<SchemaNode<'s>, Rc<[Constraint<'s>]>>>,
    validity_cache: RefCell<HashMap<SchemaNode<'s>, Formula>>,
    /// The members of each long [`Predicate::Enum`] that was evaluated.
    enum_indices: RefCell<HashMap<Formula, EnumIndex>>,
}

impl<'s> FormulaArena<'s> {
    pub fn new(mode: RequestMode, release: Release, budget: StepBudget) -> Self {
        let (patterns, predicates, interned, constraint_cache, validity_cache) = Default::default();
        let arena = FormulaArena {
            mode,
            features: release.to_feature_set(),
            budget,
            patterns,
            predicates,
            interned,
            constraint_cache,
            validity_cache,
            enum_indices: RefCell::default(),
        };
        arena.intern_predicate(Predicate::AtLeast(0, Vec::new()));
        for kind in JsonKind::ALL {
            arena.intern_predicate(Predicate::HasKind(kind));
        }
        arena
    }

    pub fn intern_predicate(&self, predicate: Predicate<'s>) -> Formula {
        if let Some(interned) = self.interned.borrow().get(&predicate) {
            return *interned;
        }
        let is_exact = match &predicate {
            Predicate::AtLeast(_, parts) => parts.iter().all(|part| self.is_exact(*part)),
            Predicate::Field(_, inner) | Predicate::Items(_, inner) => self.is_exact(*inner),
            Predicate::Entry(key, value) => self.is_exact(*key) && self.is_exact(*value),
            other => !matches!(other, Predicate::Opaque(_) | Predicate::OpaqueNumber(..)),
        };
        let (predicate, mut predicates) = (Rc::new(predicate), self.predicates.borrow_mut());
        let formula = Formula(2 * predicates.len() as u32);
        predicates.push((predicate.clone(), is_exact));
        self.interned.borrow_mut().insert(predicate, formula);
        formula
    }

    /// Returns the predicate of `formula`, ignoring negation.
    pub fn get_predicate(&self, formula: Formula) -> Rc<Predicate<'s>> {
        self.predicates.borrow()[formula.0 as usize / 2].0.clone()
    }

    /// Whether `formula` contains no opaque predicate, so that it is true or false for every value.
    pub fn is_exact(&self, formula: Formula) -> bool {
        self.predicates.borrow()[formula.0 as usize / 2].1
    }

    /// If `formula` is a threshold, returns its minimum count and its operands, with negation
    /// pushed inward.
    pub fn as_threshold(&self, formula: Formula) -> Option<(usize, Vec<Formula>)> {
        let Predicate::AtLeast(count, parts) = &*self.get_predicate(formula) else { return None };
        Some(match formula.is_negated() {
            false => (*count, parts.clone()),
            true => (parts.len() + 1 - count, parts.iter().map(|part| !*part).collect()),
        })
    }

    pub fn build_threshold(
        &self,
        count: usize,
        parts: impl IntoIterator<Item = Formula>,
    ) -> Formula {
        let mut parts: Vec<_> = parts.into_iter().filter(|part| *part != Formula::FALSE).collect();
        let count =
            count.saturating_sub(parts.iter().filter(|part| **part == Formula::TRUE).count());
        parts.retain(|part| *part != Formula::TRUE);
        parts.sort();
        match count {
            0 => Formula::TRUE,
            _ if count > parts.len() => Formula::FALSE,
            _ if count == parts.len() => self.build_conjunction(parts),
            1 => self.build_disjunction(parts),
            _ => self.intern_predicate(Predicate::AtLeast(count, parts)),
        }
    }

    pub fn build_conjunction(&self, parts: impl IntoIterator<Item = Formula>) -> Formula {
        let (operands, mut parts) = (parts, Vec::new());
        for part in operands {
            self.add_conjuncts(part, &mut parts);
        }
        parts.sort_unstable();
        parts.dedup();
        match parts[..] {
            _ if parts.contains(&Formula::FALSE)
                || parts.array_windows().any(|[left, right]| *left == !*right) =>
            {
                Formula::FALSE
            }
            [operand] => operand,
            _ => self.intern_predicate(Predicate::AtLeast(parts.len(), parts)),
        }
    }

    /// Returns the formulas whose conjunction is `formula`.
    pub fn collect_conjuncts(&self, formula: Formula) -> Vec<Formula> {
        let mut conjuncts = Vec::new();
        self.add_conjuncts(formula, &mut conjuncts);
        conjuncts
    }

    fn add_conjuncts(&self, formula: Formula, conjuncts: &mut Vec<Formula>) {
        match &*self.get_predicate(formula) {
            Predicate::AtLeast(count, parts) if *count == parts.len() && !formula.is_negated() => {
                conjuncts.extend_from_slice(parts)
            }
            _ => conjuncts.push(formula),
        }
    }

    pub fn build_disjunction(&self, parts: impl IntoIterator<Item = Formula>) -> Formula {
        !self.build_conjunction(parts.into_iter().map(Not::not))
    }

    pub fn build_implication(&self, condition: Formula, consequence: Formula) -> Formula {
        self.build_disjunction([!condition, consequence])
    }

    pub fn build_conditional(
        &self,
        condition: Formula,
        if_true: Formula,
        if_false: Formula,
    ) -> Formula {
        if if_true == if_false {
            if_true
        } else {
            self.build_disjunction([
                self.build_conjunction([condition, if_true]),
                self.build_conjunction([!condition, if_false]),
            ])
        }
    }

    /// Creates an opaque predicate that is independent of all others.
    pub fn create_unknown(&self) -> Formula {
        let serial = self.predicates.borrow().len();
        self.intern_predicate(Predicate::Opaque(OpaqueTerm::Fresh(serial)))
    }

    pub fn build_exactly_one(&self, parts: &[Formula]) -> Formula {
        self.build_conjunction([
            self.build_disjunction(parts.iter().copied()),
            !self.build_threshold(2, parts.iter().copied()),
        ])
    }

    pub fn build_has_kind(&self, kind: JsonKind) -> Formula {
        // `new` interns these predicates first, in the order of `JsonKind::ALL`.
        Formula(2 * (1 + kind as u32))
    }

    pub fn build_is_present(&self) -> Formula {
        !self.build_has_kind(JsonKind::Missing)
    }

    /// Builds "present and not null", which is the meaning of CEL's `has()`.
    pub fn build_is_set(&self) -> Formula {
        self.build_conjunction([self.build_is_present(), !self.build_has_kind(JsonKind::Null)])
    }

    pub fn build_equals(&self, value: &Value) -> Formula {
        let kind = self.build_has_kind(JsonKind::from_value(Some(value)));
        if value.is_null() {
            kind
        } else {
            self.build_conjunction([
                kind,
                self.intern_predicate(Predicate::Enum(vec![value.clone()])),
            ])
        }
    }

    pub fn build_equals_or_missing(&self, value: Option<&Value>) -> Formula {
        value.map_or(self.build_has_kind(JsonKind::Missing), |value| self.build_equals(value))
    }

    pub fn build_matches(&self, pattern: &str) -> Formula {
        self.intern_predicate(Predicate::Matches(pattern.into()))
    }

    /// Builds "the string is none of `names`".
    pub fn build_none_of<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Formula {
        !self.build_one_of(names.into_iter().map(Value::from).collect())
    }

    /// Builds "the value equals one of `members`", under the comparison of the `enum` keyword.
    pub fn build_one_of(&self, members: Vec<Value>) -> Formula {
        if members.is_empty() {
            Formula::FALSE
        } else {
            self.intern_predicate(Predicate::Enum(members))
        }
    }

    pub fn build_min_size(&self, kind: JsonKind, min_count: usize) -> Formula {
        if min_count == 0 {
            self.build_has_kind(kind)
        } else {
            self.intern_predicate(Predicate::MinSize(kind, min_count))
        }
    }

    pub fn build_field(&self, name: &str, inner: Formula) -> Formula {
        match inner {
            Formula::TRUE | Formula::FALSE => inner,
            _ => self
                .intern_predicate(Predicate::Field(
                    name.into(),
                    inner.with_polarity(!inner.is_negated()),
                ))
                .with_polarity(!inner.is_negated()),
        }
    }

    pub fn build_any_item(&self, inner: Formula) -> Formula {
        self.build_item_count(1, inner)
    }

    pub fn build_item_count(&self, min_count: usize, inner: Formula) -> Formula {
        match (min_count, inner) {
            (0, _) => self.build_has_kind(JsonKind::List),
            (_, Formula::FALSE) => inner,
            _ => self.intern_predicate(Predicate::Items(min_count, inner)),
        }
    }

    pub fn build_any_entry(&self, key: Formula, value: Formula) -> Formula {
        if [key, value].contains(&Formula::FALSE) {
            Formula::FALSE
        } else {
            self.intern_predicate(Predicate::Entry(key, value))
        }
    }

    /// Builds "some value at `path` satisfies `inner`".
    pub fn build_exists_at(&self, path: &FieldPattern, inner: Formula) -> Formula {
        path.0.iter().rev().fold(inner, |inner, segment| self.build_at_segment(segment, inner))
    }

    /// Builds "every non-null value at `path` satisfies `inner`".
    pub fn build_for_all_at(&self, path: &FieldPattern, inner: Formula) -> Formula {
        !self.build_exists_at(path, self.build_conjunction([self.build_is_set(), !inner]))
    }

    /// Like [`build_at_segment`](Self::build_at_segment), but a map value must have a key that
    /// `parent` does not declare.
    pub fn build_child(
        &self,
        parent: SchemaNode<'s>,
        segment: &PatternSegment,
        inner: Formula,
    ) -> Formula {
        match segment {
            PatternSegment::Values => {
                self.build_any_entry(self.build_none_of(parent.iter_field_names()), inner)
            }
            _ => self.build_at_segment(segment, inner),
        }
    }

    pub fn build_at_segment(&self, segment: &PatternSegment, inner: Formula) -> Formula {
        match segment {
            PatternSegment::Field(name) => {
                self.build_field(name, self.build_conjunction([self.build_is_present(), inner]))
            }
            PatternSegment::Items => self.build_any_item(inner),
            PatternSegment::Values => self.build_any_entry(Formula::TRUE, inner),
        }
    }
}
