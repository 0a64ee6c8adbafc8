//! The fast path for the most common markers: lengths and bounds directly on a matching type. It is
//! ten times as fast as the full check, and a test asserts that it accepts nothing that `verify`
//! rejects.

use super::*;

/// The maximum magnitude up to which an `f64` represents every integer.
const MAX_EXACT_INTEGER: f64 = (1u64 << 53) as f64;

/// Whether some value of `shape` satisfies `markers`. False means that the full check must decide.
pub(crate) const fn are_limits_satisfiable(mut shape: &Shape, markers: &[Marker]) -> bool {
    if let Shape::Option(inner) = shape {
        shape = inner.get();
    }
    let (mut min, mut max) = match shape {
        // The bounds may admit only zero, which a `NonZero` type excludes.
        Shape::Integer(Integer { nonzero: true, min: ..0, .. }) => return false,
        Shape::Integer(integer) => (
            (integer.min as f64).max(-MAX_EXACT_INTEGER),
            (integer.max as f64).min(MAX_EXACT_INTEGER),
        ),
        _ => (0.0, MAX_EXACT_INTEGER),
    };
    for_each!(for marker in markers {
        let (upper, value) = match (*marker, shape) {
            (
                Marker::Count(Count { upper, unit: CountUnit::Characters }, value),
                Shape::String(StringType { formats: [], .. }),
            )
            | (
                Marker::Count(Count { upper, unit: CountUnit::Items }, value),
                Shape::List(_, Collection::Sequence),
            )
            | (
                Marker::Count(Count { upper: upper @ true, unit: CountUnit::Items }, value),
                Shape::List(..),
            ) => (upper, value as f64),
            (Marker::Bound(Bound { upper, exclusive: false }, number), Shape::Integer(_))
                if number.exact && number.is_whole() =>
            {
                (upper, number.value)
            }
            (Marker::Pattern(_), Shape::String(_))
            | (Marker::Title(_) | Marker::Description(_), _) => continue,
            _ => return false,
        };
        if value < min || value > max {
            return false;
        }
        if upper { max = value } else { min = value }
    });
    true
}
