//! A spinner on standard error, drawn only on a terminal.

use std::ops::ControlFlow;
use std::time::Duration;

use chunkwright::{Observer, Progress};
use indicatif::{ProgressBar, ProgressFinish};

use super::messages;

/// Runs `job` under a spinner that shows `activity` and what the job reports, then clears it.
pub fn with_spinner<T>(activity: &str, job: impl FnOnce(Observer<'_>) -> T) -> T {
    let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    if spinner.is_hidden() || messages::is_quiet() {
        return job(&mut chunkwright::unobserved);
    }
    spinner.set_message(activity.to_owned());
    spinner.enable_steady_tick(Duration::from_millis(100));
    job(&mut |Progress { unit, done, total }| {
        let of_total = total.map_or_else(String::new, |total| format!(" of {total}"));
        spinner.set_message(format!("{activity}: {unit} {done}{of_total}"));
        ControlFlow::Continue(())
    })
}
