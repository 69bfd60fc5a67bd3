//! The parallel loop over templates, with its progress callback.

use std::ops::ControlFlow;

use rayon::prelude::*;

use crate::error::Error;

/// The progress of learning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The number of templates whose candidate rules have been scored.
    pub templates_done: usize,
    /// The total number of templates.
    pub n_templates: usize,
}

pub(super) type ProgressCallback<'a> = &'a mut dyn FnMut(Progress) -> ControlFlow<()>;

/// Runs `search` on each of `templates` in parallel, and concatenates the results in order. It works in batches,
/// so that `on_progress` runs on the calling thread.
pub(super) fn par_map_templates<T: Send>(
    templates: &[Vec<usize>],
    on_progress: ProgressCallback<'_>,
    search: impl Fn(&[usize]) -> Vec<T> + Sync,
) -> Result<Vec<T>, Error> {
    let mut progress = Progress {
        templates_done: 0,
        n_templates: templates.len(),
    };
    let mut found = Vec::new();
    for batch in templates.chunks(4 * rayon::current_num_threads()) {
        found.par_extend(batch.par_iter().flat_map_iter(|template| search(template)));
        progress.templates_done += batch.len();
        on_progress(progress)
            .continue_value()
            .ok_or(Error::Cancelled)?;
    }
    Ok(found)
}
