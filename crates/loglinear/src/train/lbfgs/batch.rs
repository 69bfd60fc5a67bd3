//! The inner loops of L-BFGS: scores a batch of sentences, and accumulates its gradient.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};
use instances::{SparseRow, Symbol};

use crate::simd::{Block, Blocks, LANES, load};

/// Gradients are summed in fixed point, as multiples of `1 / UNIT`. Integer sums do not depend on
/// their order, so any division of work between threads gives the same bits.
pub(crate) const UNIT: f32 = (1 << 21) as f32;

/// No term exceeds `UNIT`, so the sum of this many fits an `i32`. A more frequent attribute gets
/// one more row per `OCCURRENCES_PER_ROW` occurrences.
pub(crate) const OCCURRENCES_PER_ROW: u32 = 1000;

/// Consecutive sentences that one thread processes together.
#[derive(Default)]
pub(crate) struct Batch {
    /// Its rows in the examples.
    pub tokens: Range<usize>,
    /// The length of each sentence.
    pub lengths: Vec<usize>,
    /// How many of `rows` each token has.
    row_counts: Vec<u32>,
    /// The table row of each occurrence of a dense attribute.
    rows: Vec<u32>,
    /// For each occurrence of a sparse weight: its cell in the batch's scores, and its index in the
    /// point.
    sparse_entries: Vec<(u32, u32)>,
    /// The values of `rows` and of `sparse_entries`. Empty if all are 1.
    row_values: Vec<f32>,
    sparse_values: Vec<f32>,
}

/// One thread's sums for the state weights, in multiples of `1 / UNIT`.
pub(crate) struct GradientSums {
    pub sparse: Vec<i32>,
    pub table: Blocks<i32>,
}

/// Where an attribute's weights are stored, used while the batches are built.
#[derive(Clone, Copy)]
pub(crate) enum AttributeStorage {
    Sparse { index: u32, n_weights: u16 },
    Dense { row: u32, occurrences: u16 },
}

impl GradientSums {
    pub fn clear(&mut self) {
        self.sparse.fill(0);
        self.table.fill([0; LANES]);
    }
}

impl Batch {
    /// The number of tokens pushed.
    pub fn n_tokens(&self) -> usize {
        self.row_counts.len()
    }

    /// The approximate number of cells that one pass touches, with rows of `width` cells.
    pub fn estimate_cost(&self, width: usize) -> usize {
        (self.rows.len() + 8 * self.tokens.len()) * width + self.sparse_entries.len() * LANES
    }

    /// Adds a token, whose scores start at `first_cell`. Its values are divided by `max_values`.
    pub fn push(
        &mut self,
        row: SparseRow<'_>,
        first_cell: u32,
        storage: &mut [AttributeStorage],
        sparse_labels: &[Symbol],
        max_values: &[f32],
    ) {
        let n_previous_rows = self.rows.len();
        for (attribute, value) in row.iter() {
            let value = max_values
                .get(attribute as usize)
                .map(|max_values| value / max_values);
            match &mut storage[attribute as usize] {
                &mut AttributeStorage::Sparse { index, n_weights } => {
                    for index in index..index + u32::from(n_weights) {
                        self.sparse_entries
                            .push((first_cell + sparse_labels[index as usize], index));
                        self.sparse_values.extend(value);
                    }
                }
                AttributeStorage::Dense { row, occurrences } => {
                    self.rows.push(*row);
                    self.row_values.extend(value);
                    *occurrences += 1;
                    if u32::from(*occurrences) == OCCURRENCES_PER_ROW {
                        (*row, *occurrences) = (*row + 1, 0);
                    }
                }
            }
        }
        self.row_counts
            .push((self.rows.len() - n_previous_rows) as u32);
    }

    /// Moves the contents, which end at row `end` of the examples, to a batch without unused
    /// capacity.
    pub fn take(&mut self, end: usize) -> Self {
        Self {
            tokens: end - self.row_counts.len()..end,
            lengths: self.lengths.split_off(0),
            row_counts: self.row_counts.split_off(0),
            rows: self.rows.split_off(0),
            sparse_entries: self.sparse_entries.split_off(0),
            row_values: self.row_values.split_off(0),
            sparse_values: self.sparse_values.split_off(0),
        }
    }

    /// Writes a row of scores for each token, starting from `initial_scores`.
    #[inline(always)]
    pub fn score<S: Simd>(
        &self,
        simd: S,
        initial_scores: &[Block],
        point: &[f32],
        table: &[Block],
        scores: &mut [Block],
    ) {
        let blocks = initial_scores.len();
        let mut first = 0;
        for (&count, scores) in self.row_counts.iter().zip(scores.chunks_exact_mut(blocks)) {
            let occurrences = first..first + count as usize;
            first = occurrences.end;
            // Two blocks at a time stay in registers.
            for pair in (0..blocks).step_by(2) {
                let width = (blocks - pair).min(2);
                let mut accumulators = [
                    load(simd, &initial_scores[pair]),
                    load(simd, &initial_scores[pair + width - 1]),
                ];
                if self.row_values.is_empty() {
                    for &row in &self.rows[occurrences.clone()] {
                        for (sum, block) in accumulators
                            .iter_mut()
                            .zip(&table[row as usize * blocks + pair..][..width])
                        {
                            *sum += load(simd, block);
                        }
                    }
                } else {
                    for (&row, &value) in self.rows[occurrences.clone()]
                        .iter()
                        .zip(&self.row_values[occurrences.clone()])
                    {
                        for (sum, block) in accumulators
                            .iter_mut()
                            .zip(&table[row as usize * blocks + pair..][..width])
                        {
                            *sum += load(simd, block) * value;
                        }
                    }
                }
                for (block, sum) in scores[pair..pair + width].iter_mut().zip(accumulators) {
                    *block = sum.into();
                }
            }
        }
        let scores = scores.as_flattened_mut();
        if self.sparse_values.is_empty() {
            for &(cell, index) in &self.sparse_entries {
                scores[cell as usize] += point[index as usize];
            }
        } else {
            for (&(cell, index), value) in self.sparse_entries.iter().zip(&self.sparse_values) {
                scores[cell as usize] += point[index as usize] * value;
            }
        }
    }

    /// Adds each token's row of `terms`, whose magnitudes are at most `UNIT`, to the sums of its
    /// attributes: times each attribute's value or, if `squared`, its square. `fixed_point` is
    /// scratch space.
    #[inline(always)]
    pub fn add_terms<S: Simd>(
        &self,
        simd: S,
        blocks: usize,
        terms: &[Block],
        squared: bool,
        fixed_point: &mut [Block<i32>],
        sums: &mut GradientSums,
    ) {
        let power = |value: f32| if squared { value * value } else { value };
        let table = &mut *sums.table;
        let mut first = 0;
        let tokens = terms
            .chunks_exact(blocks)
            .zip(fixed_point.chunks_exact_mut(blocks));
        for (&count, (terms, fixed_point)) in self.row_counts.iter().zip(tokens) {
            let occurrences = first..first + count as usize;
            first = occurrences.end;
            for (fixed_point, block) in fixed_point.iter_mut().zip(terms) {
                *fixed_point = round(load(simd, block)).into();
            }
            if self.row_values.is_empty() {
                for &row in &self.rows[occurrences] {
                    for (sum, fixed_point) in table[row as usize * blocks..][..blocks]
                        .iter_mut()
                        .zip(&*fixed_point)
                    {
                        *sum = (i32x16::load_array_ref(simd, sum)
                            + i32x16::load_array_ref(simd, fixed_point))
                        .into();
                    }
                }
            } else {
                for (&row, &value) in self.rows[occurrences.clone()]
                    .iter()
                    .zip(&self.row_values[occurrences])
                {
                    for (sum, block) in table[row as usize * blocks..][..blocks]
                        .iter_mut()
                        .zip(terms)
                    {
                        *sum = (i32x16::load_array_ref(simd, sum)
                            + round(load(simd, block) * power(value)))
                        .into();
                    }
                }
            }
        }
        let (terms, fixed_point, sparse) = (
            terms.as_flattened(),
            fixed_point.as_flattened(),
            &mut sums.sparse[..],
        );
        if self.sparse_values.is_empty() {
            for &(cell, index) in &self.sparse_entries {
                sparse[index as usize] += fixed_point[cell as usize];
            }
        } else {
            for (&(cell, index), &value) in self.sparse_entries.iter().zip(&self.sparse_values) {
                sparse[index as usize] +=
                    (terms[cell as usize] * power(value)).round_ties_even() as i32;
            }
        }
    }
}

#[inline(always)]
fn round<S: Simd>(values: f32x16<S>) -> i32x16<S> {
    values.round_ties_even().to_int()
}
