//! Weights quantised to one byte. Dense rows then fit the cache and are added without a branch, so
//! that many memory loads overlap.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i8x16, i8x32, i16x16, i16x32};
use instances::Symbol;
use prefetch_index::prefetch_index;

use super::{Entries, Weight};
use crate::simd::{Block, LANES, load};

pub(super) const MAX_LABELS: usize = 1 << u8::BITS;

/// The number of labels in one vector of sums.
const WIDTH: usize = 2 * LANES;

/// The sum of this many weights cannot overflow an `i16`.
pub(super) const MAX_SUMMANDS: usize = 255;

#[derive(Clone, Debug)]
pub(super) struct QuantisedWeights {
    n_labels: usize,
    n_attributes: usize,
    pub step: f32,
    /// A row of `n_labels` for each attribute, a zero row for unknown attributes, and padding for
    /// vector loads. Aligning the rows made tagging no faster, and loading slower.
    steps: Vec<i8>,
}

impl QuantisedWeights {
    pub fn new(n_labels: usize, min_step: f32, weights: &[Weight]) -> Self {
        let required_step = |weight: &Weight| weight.weight.abs() / f32::from(i8::MAX);
        let step = weights.iter().map(required_step).fold(min_step, f32::max);
        let n_attributes = weights.last().map_or(0, |last| last.attribute as usize + 1);
        let mut quantised = Self::zeros(n_labels, n_attributes, step);
        for weight in weights {
            let cell = quantised.row_offset(weight.attribute) + weight.label as usize;
            quantised.steps[cell] = (weight.weight / step).round() as i8;
        }
        quantised
    }

    /// Builds the weights from validated data.
    pub fn from_entries(n_labels: usize, step: f32, counts: &[u32], entries: &[[u8; 2]]) -> Self {
        let mut quantised = Self::zeros(n_labels, counts.len(), step);
        let mut rest = entries;
        for (row, &count) in quantised.steps.chunks_exact_mut(n_labels).zip(counts) {
            let row_entries;
            (row_entries, rest) = rest.split_at(count as usize);
            for &[label, steps] in row_entries {
                row[usize::from(label)] = steps as i8;
            }
        }
        quantised
    }

    fn zeros(n_labels: usize, n_attributes: usize, step: f32) -> Self {
        Self {
            n_labels,
            n_attributes,
            step,
            steps: vec![0; (n_attributes + 1) * n_labels + 2 * WIDTH],
        }
    }

    pub fn to_entries(&self) -> Entries {
        let entries = self
            .cells()
            .flat_map(|(_, label, steps)| [label as u8, steps as u8]);
        Entries::Rounded {
            step: self.step,
            entries: entries.collect(),
        }
    }

    pub fn n_attributes(&self) -> usize {
        self.n_attributes
    }

    pub fn iter(&self) -> impl Iterator<Item = Weight> + Clone {
        self.cells().map(|(attribute, label, steps)| Weight {
            attribute,
            label,
            weight: f32::from(steps) * self.step,
        })
    }

    pub fn get(&self, attribute: Symbol, label: Symbol) -> f32 {
        let steps = self.row(attribute).get(label as usize);
        steps.map_or(0.0, |&steps| f32::from(steps) * self.step)
    }

    /// The attribute, label and steps of each cell that is not 0.
    fn cells(&self) -> impl Iterator<Item = (Symbol, Symbol, i8)> + Clone {
        (0..self.n_attributes as Symbol).flat_map(|attribute| {
            let cells = (0..).zip(self.row(attribute));
            let used = cells.filter(|&(_, &steps)| steps != 0);
            used.map(move |(label, &steps)| (attribute, label, steps))
        })
    }

    #[inline(always)]
    fn row_offset(&self, attribute: Symbol) -> usize {
        self.n_attributes.min(attribute as usize) * self.n_labels
    }

    #[inline(always)]
    fn row(&self, attribute: Symbol) -> &[i8] {
        &self.steps[self.row_offset(attribute)..][..self.n_labels]
    }

    #[inline(always)]
    pub fn add_scores(&self, row: impl Iterator<Item = (Symbol, f32)>, scores: &mut [Block]) {
        for (attribute, value) in row {
            let cells = scores.as_flattened_mut().iter_mut();
            for (score, &steps) in cells.zip(self.row(attribute)) {
                *score += f32::from(steps) * self.step * value;
            }
        }
    }

    /// [`Self::add_scores`] where all values are 1.
    #[inline(always)]
    pub fn add_unit_scores<S: Simd>(&self, simd: S, attributes: &[Symbol], scores: &mut [Block]) {
        for attributes in attributes.chunks(MAX_SUMMANDS) {
            if scores.len() * LANES <= WIDTH {
                self.add_vectors::<S, 1>(simd, attributes, 0, scores);
                continue;
            }
            for (idx, scores) in scores.chunks_mut(2 * WIDTH / LANES).enumerate() {
                self.add_vectors::<S, 2>(simd, attributes, idx * 2 * WIDTH, scores);
            }
        }
    }

    /// Adds the steps of each attribute to the row of `sums` at its index. Returns the first row index that is out of range.
    /// The padding of a row gets steps of the next attribute.
    #[inline(always)]
    pub fn add_steps<S: Simd>(
        &self,
        simd: S,
        blocks: usize,
        (row_indices, attributes): (&[u32], &[Symbol]),
        sums: &mut [Block<i16>],
    ) -> Option<usize> {
        let (all_steps, n_attributes, n_labels) =
            (&self.steps[..], self.n_attributes, self.n_labels);
        let get_offset = |attribute: Symbol| n_attributes.min(attribute as usize) * n_labels;
        // A long row takes so many instructions that the processor would not reach the next loads by itself.
        if blocks > 1 {
            for offset in attributes.iter().copied().map(get_offset) {
                prefetch_index(all_steps, offset);
                prefetch_index(all_steps, offset + blocks * LANES - 1);
            }
        }
        for (row_idx, &attribute) in row_indices.iter().map(|&idx| idx as usize).zip(attributes) {
            let Some(row) = sums.get_mut(row_idx * blocks..row_idx * blocks + blocks) else {
                return Some(row_idx);
            };
            let offset = get_offset(attribute);
            for (sum, steps) in row
                .iter_mut()
                .zip(all_steps[offset..offset + blocks * LANES].as_chunks().0)
            {
                let steps = i8x16::load_array_ref(simd, steps);
                *sum = (i16x16::load_array_ref(simd, sum) + steps.combine(steps).widen().0).into();
            }
        }
        None
    }

    /// Adds `N` vectors of each row, starting at `first_label`. Loads may overrun into the next
    /// row, which is harmless because the padding scores are minus infinity.
    #[inline(always)]
    fn add_vectors<S: Simd, const N: usize>(
        &self,
        simd: S,
        attributes: &[Symbol],
        first_label: usize,
        scores: &mut [Block],
    ) {
        let mut sums = [i16x32::splat(simd, 0); N];
        for &attribute in attributes {
            let row_offset = self.row_offset(attribute) + first_label;
            let row = &self.steps[row_offset..row_offset + N * WIDTH];
            for (idx, sums) in sums.iter_mut().enumerate() {
                let steps = i8x32::from_slice(simd, &row[idx * WIDTH..][..WIDTH]);
                *sums += steps.combine(steps).widen().0;
            }
        }
        for (blocks, sums) in scores.chunks_mut(WIDTH / LANES).zip(sums) {
            let (low, high) = sums.widen();
            for (block, sums) in blocks.iter_mut().zip([low, high]) {
                *block = (load(simd, block) + f32x16::float_from(sums) * self.step).into();
            }
        }
    }
}
