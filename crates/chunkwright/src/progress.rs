//! What long jobs tell their caller.

use std::ops::ControlFlow;

use crate::Error;

/// How far a job has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// What is being counted, such as `fold` or `iteration`.
    pub unit: &'static str,
    /// How many are finished.
    pub done: usize,
    /// How many there will be at most, if that is known.
    pub total: Option<usize>,
}

/// Receives progress on the calling thread, and can stop the job with [`Error::Cancelled`].
pub type Observer<'a> = &'a mut dyn FnMut(Progress) -> ControlFlow<()>;

/// An [`Observer`] that does nothing: pass `&mut unobserved`.
pub fn unobserved(_: Progress) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

/// Tells the observer, and fails if it cancels.
pub(crate) fn report(
    observer: Observer<'_>,
    unit: &'static str,
    done: usize,
    total: Option<usize>,
) -> Result<(), Error> {
    let flow = observer(Progress { unit, done, total });
    flow.continue_value().ok_or(Error::Cancelled)
}
