//! A model that is trained together with a CRF, and whose scores add to the CRF's.

use std::ops::Range;

/// A differentiable source of label scores. Its rows are as wide as
/// [`compute_row_width`](crate::compute_row_width) says.
pub trait JointScorer: Send {
    /// About how many rows a batch should have.
    fn batch_size(&self) -> usize;

    /// The probability that a sentence is trained without its attributes, so that the scorer must label it alone.
    fn solo_probability(&self) -> f64;

    /// A row of scores for each example row in `sentences`, which are one batch.
    fn score_batch(&mut self, sentences: &[Range<usize>]) -> &[f32];

    /// Takes a step for the last batch. `gradients` has the loss's gradient for the scores of the batch's rows at
    /// `row_indices`; it is negligible for the others. `rate_factor` falls from 1 to 0 during training.
    fn update_weights(&mut self, row_indices: &[usize], gradients: &[f32], rate_factor: f32);
}
