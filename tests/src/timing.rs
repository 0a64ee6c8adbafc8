//! Wall-clock measurement for the benchmarks.

use std::time::{Duration, Instant};

/// Returns the wall-clock duration of one call of `operation`.
pub fn measure_duration<T>(operation: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    operation();
    start.elapsed()
}

/// Returns the median of `durations`, or the upper median if `N` is even.
pub fn compute_median<const N: usize>(mut durations: [Duration; N]) -> Duration {
    durations.sort();
    durations[N / 2]
}
