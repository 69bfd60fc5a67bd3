//! Messages on standard error. Write errors are ignored, because they cannot be reported.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

static IS_QUIET: AtomicBool = AtomicBool::new(false);

pub fn set_quiet(is_quiet: bool) {
    IS_QUIET.store(is_quiet, Ordering::Relaxed);
}

pub fn is_quiet() -> bool {
    IS_QUIET.load(Ordering::Relaxed)
}

/// Prints an informational `message`, unless `--quiet` is given.
pub fn log_note(message: impl Display) {
    if !is_quiet() {
        let _ = writeln!(io::stderr(), "{message}");
    }
}

pub fn log_warning(message: impl Display) {
    let _ = writeln!(io::stderr(), "warning: {message}");
}

pub fn log_error(message: impl Display) {
    let _ = writeln!(io::stderr(), "error: {message}");
}
