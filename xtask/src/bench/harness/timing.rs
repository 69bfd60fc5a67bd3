//! Elapsed times.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Error, Result};

/// The number of runs of a task whose time is compared with a peer's.
pub const RUN_COUNT: usize = 5;

/// The result of `task`, and the seconds that it took.
pub fn measure_seconds<T>(task: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (task(), start.elapsed().as_secs_f64())
}

/// The seconds of the fastest of [`RUN_COUNT`] runs.
pub fn measure_min_seconds<T, E: Into<Error>>(task: impl FnMut() -> Result<T, E>) -> Result<f64> {
    measure_min_seconds_within(f64::INFINITY, task)
}

/// Like [`measure_min_seconds`], but starts no further run once `time_budget_seconds` have elapsed.
pub fn measure_min_seconds_within<T, E: Into<Error>>(
    time_budget_seconds: f64,
    mut task: impl FnMut() -> Result<T, E>,
) -> Result<f64> {
    let (mut fastest, mut total) = (f64::INFINITY, 0.0);
    for _ in 0..RUN_COUNT {
        let (result, elapsed) = measure_seconds(&mut task);
        black_box(result.map_err(Into::into)?);
        fastest = fastest.min(elapsed);
        total += elapsed;
        if total >= time_budget_seconds {
            break;
        }
    }
    Ok(fastest)
}
