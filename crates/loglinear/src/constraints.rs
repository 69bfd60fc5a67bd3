//! Applies [`Allowed`] transition constraints to scores.

use crate::{Allowed, Error};

pub(crate) fn check_allowed(allowed: &Allowed, n_labels: usize) -> Result<(), Error> {
    Error::check_length(
        "labels in the table of allowed transitions",
        n_labels,
        allowed.n_labels(),
    )
}

/// Sets `scores[label]` to minus infinity where `allowed[label]` is false.
#[inline]
pub(crate) fn mask_disallowed(scores: &mut [f32], allowed: &[bool]) {
    for (score, &allowed) in scores.iter_mut().zip(allowed) {
        *score = if allowed { *score } else { f32::NEG_INFINITY };
    }
}
