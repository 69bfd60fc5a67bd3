//! Sums state weights one attribute template at a time, which needs no rows of attributes.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16, i16x16};
use instances::Symbol;

use super::quantised::MAX_SUMMANDS;
use super::{Storage, Weights};
use crate::Error;
use crate::simd::{Block, Blocks, LANES, count_blocks, load, vectorised};

/// The number of values in a row of scores for `n_labels` labels. Those after the labels are padding.
pub fn compute_row_width(n_labels: usize) -> usize {
    count_blocks(n_labels) * LANES
}

/// Adds the weights of attributes with the value 1 to rows of scores. It is created by
/// [`Crf::sum_weights`](crate::Crf::sum_weights), and adds the last of them when it is dropped.
#[derive(Debug)]
pub struct WeightSums<'a> {
    weights: &'a Weights,
    level: Level,
    blocks: usize,
    scores: &'a mut [Block],
    /// Quantised weights that are not yet in `scores`, and the most that a row has.
    steps: &'a mut [Block<i16>],
    summand_count: usize,
}

impl<'a> WeightSums<'a> {
    pub(crate) fn new(
        weights: &'a Weights,
        level: Level,
        blocks: usize,
        scores: &'a mut [Block],
        buffer: &'a mut Blocks<i16>,
    ) -> Self {
        let steps = buffer.reuse(if matches!(weights.0, Storage::Quantised(_)) {
            scores.len()
        } else {
            0
        });
        steps.fill([0; LANES]);
        Self {
            weights,
            level,
            blocks,
            scores,
            steps,
            summand_count: 0,
        }
    }

    /// Adds the weights of each of `attributes` to the row at its index in `row_indices`. No row may occur more than
    /// `max_count` times. An attribute that the model lacks adds nothing.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if there is no such row.
    pub fn add_attributes(
        &mut self,
        row_indices: &[u32],
        attributes: &[Symbol],
        max_count: usize,
    ) -> Result<(), Error> {
        let blocks = self.blocks;
        let entries = row_indices
            .iter()
            .map(|&idx| idx as usize)
            .zip(attributes.iter().copied());
        let invalid_row = match &self.weights.0 {
            Storage::Quantised(weights) if max_count <= MAX_SUMMANDS => {
                if self.summand_count + max_count > MAX_SUMMANDS {
                    self.flush();
                }
                self.summand_count += max_count;
                let steps = &mut *self.steps;
                vectorised!(self.level, simd, blocks => weights.add_steps(simd, blocks, (row_indices, attributes), steps))
            }
            _ => vectorised!(self.level, simd, blocks => self.add_exactly(simd, blocks, entries)),
        };
        invalid_row.map_or(Ok(()), |row_idx| {
            Error::check_index("row", row_idx, self.scores.len() / blocks)
        })
    }

    /// Returns the first row index that is out of range.
    #[inline(always)]
    fn add_exactly<S: Simd>(
        &mut self,
        simd: S,
        blocks: usize,
        entries: impl Iterator<Item = (usize, Symbol)>,
    ) -> Option<usize> {
        for (row_idx, attribute) in entries {
            let Some(row) = self
                .scores
                .get_mut(row_idx * blocks..(row_idx + 1) * blocks)
            else {
                return Some(row_idx);
            };
            self.weights
                .add_scores(simd, [(attribute, 1.0)].into_iter(), row);
        }
        None
    }

    fn flush(&mut self) {
        let Storage::Quantised(weights) = &self.weights.0 else {
            return;
        };
        fearless_simd::dispatch!(self.level, simd => {
            for (scores, steps) in self.scores.iter_mut().zip(&mut *self.steps) {
                let (low, high) = i16x16::load_array_ref(simd, steps).widen();
                *scores = (load(simd, scores) + f32x16::float_from(low.combine(high)) * weights.step).into();
                *steps = [0; LANES];
            }
        });
        self.summand_count = 0;
    }
}

impl Drop for WeightSums<'_> {
    fn drop(&mut self) {
        self.flush();
    }
}
