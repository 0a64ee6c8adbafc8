//! A branch: a condition on a value, in the keywords that the API server allows inside `allOf`,
//! `anyOf`, `oneOf` and `not`. The API server calls these four keywords junctors.

use crate::lower::model::constraint::Constraint;
use crate::shape::{Bound, Count, JsonTypes};

/// A conjunction of keywords. Two branches are combined by concatenating their fields.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Branch<'s> {
    pub constraints: Vec<Constraint>,
    pub required: Vec<&'s str>,
    pub properties: Vec<(&'s str, Branch<'s>)>,
    pub items: Vec<Branch<'s>>,
    pub junctors: Vec<BranchJunctor<'s>>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum BranchJunctor<'s> {
    /// An `allOf` of one branch. The API server does not check null against junctors, so null
    /// passes.
    All(Branch<'s>),
    One(Vec<Branch<'s>>),
    Any(Vec<Branch<'s>>),
    Not(Branch<'s>),
    /// A `not` that rejects each key of `declared` that is not in `allowed`. Both are sorted. It is
    /// expanded when it is written, so that `KeyExclusions` can replace it without visiting
    /// `declared`.
    OnlyKeys {
        allowed: Vec<&'s str>,
        declared: &'s [&'s str],
    },
}

impl<'s> Branch<'s> {
    pub fn count_keywords(&self) -> usize {
        let Branch { constraints, required, properties, items, junctors } = self;
        constraints.len() + required.len() + properties.len() + items.len() + junctors.len()
    }

    pub fn is_empty(&self) -> bool {
        self.count_keywords() == 0
    }

    pub fn from_required_key(name: &'s str) -> Branch<'s> {
        Branch { required: vec![name], ..Branch::default() }
    }

    pub fn from_constraints(constraints: impl Into<Vec<Constraint>>) -> Branch<'s> {
        Branch { constraints: constraints.into(), ..Branch::default() }
    }

    /// Builds a branch that accepts only null, which the API server does not validate against
    /// junctors.
    pub fn build_null_test() -> Branch<'s> {
        Branch::default().negate()
    }

    pub fn negate(self) -> Branch<'s> {
        Branch { junctors: vec![BranchJunctor::Not(self)], ..Branch::default() }
    }

    pub fn any_of(branches: Vec<Branch<'s>>) -> Branch<'s> {
        let mut distinct_branches = Vec::new();
        for branch in branches {
            if branch.is_empty() {
                return branch;
            }
            if !distinct_branches.contains(&branch) {
                distinct_branches.push(branch);
            }
        }
        Branch::from_junctor(distinct_branches, BranchJunctor::Any)
    }

    pub fn one_of(branches: Vec<Branch<'s>>) -> Branch<'s> {
        Branch::from_junctor(branches, BranchJunctor::One)
    }

    fn from_junctor(
        mut branches: Vec<Branch<'s>>,
        junctor: fn(Vec<Branch<'s>>) -> BranchJunctor<'s>,
    ) -> Branch<'s> {
        match branches.len() {
            0 => Branch::build_null_test(),
            1 => branches.remove(0),
            _ => Branch { junctors: vec![junctor(branches)], ..Branch::default() },
        }
    }

    pub fn from_any_required_key(names: impl IntoIterator<Item = &'s str>) -> Branch<'s> {
        Branch::from_junctor(
            names.into_iter().map(Branch::from_required_key).collect(),
            BranchJunctor::Any,
        )
    }

    /// Builds a branch that accepts `types` out of `known_types`. A branch may not have a `type`.
    /// But a keyword ignores values of other types, so a pair such as `minLength: 1, maxLength: 0`
    /// rejects exactly the strings.
    pub fn build_type_test(types: JsonTypes, known_types: JsonTypes) -> Branch<'s> {
        let build_count_test = |min, max| {
            Branch::from_constraints([Constraint::Count(min, 1), Constraint::Count(max, 0)])
                .negate()
        };
        let mut test = match types {
            _ if known_types.is_subset(types) => return Branch::default(),
            JsonTypes::BOOLEAN => {
                Branch::from_constraints([Constraint::Enum(vec![true.into(), false.into()])])
            }
            JsonTypes::STRING => build_count_test(Count::MIN_LENGTH, Count::MAX_LENGTH),
            JsonTypes::LIST => build_count_test(Count::MIN_ITEMS, Count::MAX_ITEMS),
            JsonTypes::OBJECT => build_count_test(Count::MIN_PROPERTIES, Count::MAX_PROPERTIES),
            _ if known_types.is_subset(JsonTypes::NUMBER) => Branch::default(),
            _ => Branch::from_constraints([
                Constraint::Bound(Bound::MINIMUM, 1.0),
                Constraint::Bound(Bound::MAXIMUM, 0.0),
            ])
            .negate(),
        };
        if types == JsonTypes::INTEGER && JsonTypes::NUMBER.is_subset(known_types) {
            test.constraints.push(Constraint::MultipleOf(1.0));
        }
        test
    }

    pub fn and(&mut self, mut other: Branch<'s>) {
        if other.is_empty() {
            return;
        }
        other.junctors.retain(|junctor| !self.junctors.contains(junctor));
        self.append(other);
    }

    /// Adds the keywords of `other` to `self`. Unlike `and`, does not search `self` for duplicates
    /// of the junctors of `other`.
    pub fn append(&mut self, mut other: Branch<'s>) {
        self.constraints.append(&mut other.constraints);
        self.required.append(&mut other.required);
        self.properties.append(&mut other.properties);
        self.items.append(&mut other.items);
        self.junctors.append(&mut other.junctors);
    }

    /// Whether null fails this branch. Null fails any `enum` that is not inside a junctor.
    pub fn rejects_null(&self) -> bool {
        self.constraints.iter().any(|constraint| matches!(constraint, Constraint::Enum(_)))
    }

    pub fn allow_null(self) -> Branch<'s> {
        if self.rejects_null() { self.wrap_in_all_of() } else { self }
    }

    /// Builds `anyOf: [self, not: condition]`. `self` comes first, because on a tie the API server
    /// reports the errors of the first branch.
    pub fn into_implication(self, condition: Branch<'s>) -> Branch<'s> {
        if self.is_empty() {
            self
        } else {
            Branch::any_of(vec![self, condition.negate()]).wrap_in_all_of()
        }
    }

    pub fn wrap_in_all_of(self) -> Branch<'s> {
        Branch { junctors: vec![BranchJunctor::All(self)], ..Branch::default() }
    }
}
