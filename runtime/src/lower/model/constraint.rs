//! The validation keywords, which are allowed on a node and in a branch.

use super::json_shape::CowStr;
use super::remove_duplicates;
use crate::shape::{Bound, Count, CountUnit, JsonTypes};
use serde_json::Value;

#[derive(Clone, PartialEq)]
pub(crate) enum Constraint {
    Bound(Bound, f64),
    MultipleOf(f64),
    Count(Count, i64),
    Pattern(CowStr),
    /// A string has one of these formats.
    Formats(Vec<CowStr>),
    Enum(Vec<Value>),
    /// A number equals one of these.
    Numbers(Vec<f64>),
    NotEnum(Vec<Value>),
    /// A branch from another crate's schema.
    #[cfg(feature = "schemars")]
    Verbatim(Box<crate::Schema>),
}

impl Constraint {
    /// Returns the JSON types that this constraint applies to. A keyword ignores values of other
    /// types.
    pub fn get_json_types(&self) -> JsonTypes {
        match self {
            Constraint::Bound(..) | Constraint::MultipleOf(_) | Constraint::Numbers(_) => {
                JsonTypes::NUMBER
            }
            Constraint::Count(Count { unit: CountUnit::Characters, .. }, _)
            | Constraint::Pattern(_)
            | Constraint::Formats(_) => JsonTypes::STRING,
            Constraint::Count(Count { unit: CountUnit::Items, .. }, _) => JsonTypes::LIST,
            Constraint::Count(Count { unit: CountUnit::Properties, .. }, _) => JsonTypes::OBJECT,
            Constraint::Enum(_) | Constraint::NotEnum(_) => JsonTypes::ALL,
            #[cfg(feature = "schemars")]
            Constraint::Verbatim(_) => JsonTypes::ALL,
        }
    }

    /// Returns the maximum length of a string that satisfies this constraint.
    pub fn get_max_length(&self) -> Option<i64> {
        match self {
            Constraint::Count(Count::MAX_LENGTH, max_length) => Some(*max_length),
            Constraint::Enum(values) => values
                .iter()
                .filter_map(Value::as_str)
                .map(|text| text.chars().count() as i64)
                .max(),
            _ => None,
        }
    }

    /// Whether `self` is stricter than `other`. Returns `None` unless both limit the same quantity
    /// in the same direction.
    fn is_narrower(&self, other: &Constraint) -> Option<bool> {
        match (self, other) {
            (Constraint::Bound(bound, own_value), Constraint::Bound(other, other_value))
                if bound.upper == other.upper =>
            {
                Some(if own_value == other_value {
                    bound.exclusive
                } else {
                    (own_value < other_value) == bound.upper
                })
            }
            (Constraint::Count(count, own_value), Constraint::Count(other, other_value))
                if count == other =>
            {
                Some((own_value < other_value) == count.upper)
            }
            _ => None,
        }
    }

    /// Adds `self` to `constraints`. Of two limits in the same direction, only the stricter is
    /// kept.
    pub fn intersect_into(self, constraints: &mut Vec<Constraint>) {
        if constraints.contains(&self) {
            return;
        }
        for existing in constraints.iter_mut() {
            match (self.is_narrower(existing), &self, &mut *existing) {
                (Some(true), ..) => return *existing = self,
                (Some(false), ..) => return,
                (_, Constraint::Enum(members), Constraint::Enum(other_members))
                    if other_members.iter().any(|value| members.contains(value)) =>
                {
                    return other_members.retain(|value| members.contains(value));
                }
                _ => {}
            }
        }
        constraints.push(self);
    }

    pub fn remove_duplicate_members(&mut self) {
        if let Constraint::Enum(members) = self {
            remove_duplicates(members, Value::to_string);
        }
    }

    /// Loosens this constraint until it also accepts what `constraints` accept. Returns false if
    /// that is not possible. Call `remove_duplicate_members` after the last call.
    pub fn widen_to_include(&mut self, constraints: &[Constraint]) -> bool {
        constraints.iter().any(|other| match (self.is_narrower(other), &mut *self, other) {
            (Some(narrower), ..) => {
                if narrower {
                    *self = other.clone();
                }
                true
            }
            (_, Constraint::Enum(members), Constraint::Enum(other_members)) => {
                members.extend_from_slice(other_members);
                true
            }
            _ => self == other,
        })
    }
}
