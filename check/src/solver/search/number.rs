//! Builds a number that satisfies a set of conditions.

use super::{AtomicCondition, Solver, SolverError, SolverResult};
use crate::server::value::number::truncate_to_i64;
use crate::solver::formula::{Predicate, compare_numbers};
use serde_json::{Number, Value};
use std::cmp::Ordering::{Equal, Greater, Less};

/// The number of multiples tried on each side of the preferred one, in addition to those that an
/// `enum` excludes.
const MAX_ATTEMPTS: i128 = 1000;
/// The smallest positive float outside the range of an `i64`.
const I64_OVERFLOW_THRESHOLD: f64 = 9_223_372_036_854_775_808.0;

impl<'s> Solver<'s> {
    pub(super) fn build_integer(&self, conditions: &[AtomicCondition<'s>]) -> SolverResult<Value> {
        let (mut min, mut max, mut step, mut attempts) =
            (i128::from(i64::MIN), i128::from(i64::MAX), 1, MAX_ATTEMPTS);
        let mut forbidden_factors = Vec::new();
        for condition in conditions {
            match (&*condition.predicate, condition.is_positive) {
                (Predicate::Enum(members), true) => {
                    return self
                        .find_first_match(members.iter().filter_map(as_integer), conditions)
                        .ok_or(SolverError::Unsatisfiable);
                }
                (Predicate::Enum(members), false) => attempts += members.len() as i128,
                (Predicate::Compares(order, bound), is_positive) => {
                    let round = |round: fn(f64) -> f64| {
                        bound
                            .as_i128()
                            .unwrap_or_else(|| round(to_float(bound).clamp(-1e20, 1e20)) as i128)
                    };
                    let (floor, ceiling) = (round(f64::floor), round(f64::ceil));
                    match (order, is_positive) {
                        (Less, true) => max = max.min(ceiling - 1),
                        (Less, false) => min = min.max(ceiling),
                        (Greater, true) => min = min.max(floor + 1),
                        (Greater, false) => max = max.min(floor),
                        (Equal, true) => (min, max) = (min.max(ceiling), max.min(floor)),
                        (Equal, false) => attempts += 1,
                    }
                }
                (Predicate::MultipleOf(factor), is_positive) => {
                    match (i128::from(truncate_to_i64(to_float(factor))), is_positive) {
                        (..=0, true) => return Err(SolverError::Unsatisfiable),
                        (..=0, false) => {}
                        // If `step` exceeds the range of an `i64`, zero is the only multiple.
                        (factor, true) => {
                            step = (step / compute_gcd(step, factor))
                                .saturating_mul(factor)
                                .min(1 << 100)
                        }
                        (factor, false) => forbidden_factors.push(factor),
                    }
                }
                _ => {}
            }
        }
        let (first, last) = (-(-min).div_euclid(step), max.div_euclid(step));
        if first > last || forbidden_factors.iter().any(|factor| step % factor == 0) {
            return Err(SolverError::Unsatisfiable);
        }
        let preferred = 1.clamp(first, last);
        let nearby =
            (0..=attempts).flat_map(|distance| [preferred + distance, preferred - distance - 1]);
        let candidates = nearby
            .filter(|count| (first..=last).contains(count))
            .map(|count| Value::from((count * step) as i64));
        self.find_first_match(candidates, conditions).ok_or(if last - first <= attempts {
            SolverError::Unsatisfiable
        } else {
            SolverError::Unknown
        })
    }

    pub(super) fn build_float(&self, conditions: &[AtomicCondition<'s>]) -> SolverResult<Value> {
        let (mut breakpoints, mut factors, mut forbidden_factors) =
            (vec![0.0], Vec::new(), Vec::new());
        for condition in conditions {
            match &*condition.predicate {
                Predicate::Enum(members) => {
                    breakpoints.extend(members.iter().filter_map(Value::as_f64))
                }
                Predicate::Compares(_, bound) => breakpoints.push(to_float(bound)),
                Predicate::MultipleOf(factor) if condition.is_positive => {
                    factors.push(to_float(factor))
                }
                Predicate::MultipleOf(factor) => forbidden_factors.push(to_float(factor)),
                _ => {}
            }
        }
        // The server recognizes multiples only while a float is exact, which for these factors is
        // within the range of an `i64`.
        if factors.iter().any(|factor| factor.fract() == 0.0 && *factor <= 1024.0) {
            return Err(SolverError::Unsatisfiable);
        }
        breakpoints.extend([I64_OVERFLOW_THRESHOLD, -I64_OVERFLOW_THRESHOLD]);
        // Between adjacent breakpoints, only `multipleOf` distinguishes two numbers. An `enum`
        // comparison truncates.
        let simple_candidates = breakpoints.iter().flat_map(|breakpoint| {
            [
                breakpoint + 0.5,
                breakpoint - 0.5,
                *breakpoint,
                breakpoint + 0.25,
                breakpoint - 0.25,
                breakpoint + 1.5,
                breakpoint - 1.5,
            ]
        });
        let adjacent_candidates = breakpoints.iter().flat_map(|breakpoint| {
            [breakpoint + 0.001, breakpoint - 0.001, breakpoint.next_up(), breakpoint.next_down()]
        });
        let multiples = factors.iter().flat_map(|factor| {
            let counts = breakpoints.iter().flat_map(move |breakpoint| {
                (0..20).flat_map(move |offset| {
                    [offset, -offset - 1]
                        .map(|offset| (breakpoint / factor).ceil() + f64::from(offset))
                })
            });
            counts.map(move |count| count * factor)
        });
        let is_float = |number: &f64| {
            number.is_finite()
                && (number.fract() != 0.0
                    || !(-I64_OVERFLOW_THRESHOLD..I64_OVERFLOW_THRESHOLD).contains(number))
        };
        let candidates = multiples
            .chain(simple_candidates)
            .chain(adjacent_candidates)
            .filter(is_float)
            .map(Value::from);
        if let Some(value) = self.find_first_match(candidates.clone(), conditions) {
            return Ok(value);
        }
        let implies_forbidden_factor = |factor: &f64| {
            forbidden_factors
                .iter()
                .any(|other| factor >= other && (factor / other).log2().fract() == 0.0)
        };
        let other_conditions: Vec<_> = conditions
            .iter()
            .filter(|condition| !matches!(*condition.predicate, Predicate::MultipleOf(_)))
            .cloned()
            .collect();
        let is_proved = factors.iter().any(implies_forbidden_factor)
            || self.find_first_match(candidates, &other_conditions).is_none();
        Err(if is_proved { SolverError::Unsatisfiable } else { SolverError::Unknown })
    }
}

/// Whether each opaque expression in `conditions` has a value that satisfies all of its
/// comparisons.
pub(super) fn are_opaque_numbers_consistent(conditions: &[AtomicCondition]) -> bool {
    let comparisons = conditions.iter().filter_map(|condition| match &*condition.predicate {
        Predicate::OpaqueNumber(text, order, bound) => {
            Some((text, *order, bound, condition.is_positive))
        }
        _ => None,
    });
    comparisons.clone().all(|(text, ..)| {
        let term_comparisons = comparisons.clone().filter(|comparison| comparison.0 == text);
        // A candidate is a bound, or a number infinitesimally below or above one.
        let mut candidates = term_comparisons
            .clone()
            .flat_map(|(_, _, bound, _)| [Less, Equal, Greater].map(|side| (bound, side)));
        candidates.any(|(nearby, side)| {
            term_comparisons.clone().all(|(_, order, bound, is_positive)| {
                (compare_numbers(nearby, bound).then(side) == order) == is_positive
            })
        })
    })
}

/// Returns the integer that the server treats as equal to the `enum` `member`. It converts a code
/// point to its character.
fn as_integer(member: &Value) -> Option<Value> {
    match member {
        Value::Number(number) => Some(number.as_i64().unwrap_or(to_float(number) as i64).into()),
        Value::String(text) => {
            text.parse::<char>().ok().map(|character| u32::from(character).into())
        }
        _ => None,
    }
}

fn to_float(number: &Number) -> f64 {
    number.as_f64().unwrap_or_default()
}

fn compute_gcd(left: i128, right: i128) -> i128 {
    if right == 0 { left } else { compute_gcd(right, left % right) }
}
