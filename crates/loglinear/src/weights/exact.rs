//! Weights in full precision: a sparse list per attribute, and also a dense row if the list is
//! long.

use std::ops::Range;

use fearless_simd::Simd;
use instances::Symbol;

use super::{Entries, Weight};
use crate::simd::{Block, Blocks, LANES, count_blocks, load};

/// An attribute gets a dense row if its weights fill at least one in this many of the row's cells.
const CELLS_PER_WEIGHT: usize = 8;

const NO_ROW: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub(crate) struct ExactWeights {
    blocks: usize,
    /// One for each attribute, and a sentinel that marks the end of `entries`.
    slots: Vec<Slot>,
    /// A label and its weight.
    entries: Vec<(Symbol, f32)>,
    /// A second copy of the attributes with many weights, as dense rows.
    rows: Blocks,
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    first_entry: u32,
    row: u32,
}

impl ExactWeights {
    /// All weights, ordered by attribute and then by label.
    pub fn iter(&self) -> impl Iterator<Item = Weight> + Clone {
        (0..self.n_attributes() as Symbol).flat_map(move |attribute| {
            let entries = self.entries[self.entry_range(attribute)].iter();
            entries.map(move |&(label, weight)| Weight {
                attribute,
                label,
                weight,
            })
        })
    }

    /// The number of weights.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// One weight, which is 0 if the model does not have it.
    pub fn get(&self, attribute: Symbol, label: Symbol) -> f32 {
        self.find(attribute, label)
            .map_or(0.0, |entry| self.entries[entry].1)
    }

    /// From weights ordered by attribute and label, with labels below `n_labels`.
    pub fn new(n_labels: usize, weights: impl Iterator<Item = Weight>) -> Self {
        let (mut counts, mut entries) = (Vec::new(), Vec::new());
        weights.for_each(|weight| {
            counts.resize(weight.attribute as usize + 1, 0);
            counts[weight.attribute as usize] += 1;
            entries.push((weight.label, weight.weight));
        });
        Self::from_entries(n_labels, &counts, entries)
    }

    /// Builds the weights from validated data.
    pub fn from_entries(n_labels: usize, counts: &[u32], entries: Vec<(Symbol, f32)>) -> Self {
        let blocks = count_blocks(n_labels);
        let (mut first_entry, mut n_rows) = (0, 0);
        let slots = Vec::from_iter(counts.iter().chain([&0]).map(|&count| {
            let has_row = count as usize * CELLS_PER_WEIGHT >= blocks * LANES;
            let row = if has_row { n_rows } else { NO_ROW };
            let slot = Slot { first_entry, row };
            first_entry += count;
            n_rows += u32::from(has_row);
            slot
        }));
        let mut rows = Blocks::zeros(n_rows as usize * blocks);
        for [slot, next] in slots.array_windows().filter(|[slot, _]| slot.row != NO_ROW) {
            let row = rows[slot.row as usize * blocks..].as_flattened_mut();
            for &(label, weight) in &entries[slot.first_entry as usize..next.first_entry as usize] {
                row[label as usize] = weight;
            }
        }
        Self {
            blocks,
            slots,
            entries,
            rows,
        }
    }

    pub fn to_entries(&self) -> Entries {
        Entries::Exact(self.entries.clone())
    }

    pub fn n_attributes(&self) -> usize {
        self.slots.len() - 1
    }

    /// The indices of an attribute's weights in the order of [`Self::iter`].
    #[inline]
    pub fn entry_range(&self, attribute: Symbol) -> Range<usize> {
        match self.slots.get(attribute as usize..) {
            Some([slot, next, ..]) => slot.first_entry as usize..next.first_entry as usize,
            _ => 0..0,
        }
    }

    /// The index of a weight in the order of [`Self::iter`].
    pub fn find(&self, attribute: Symbol, label: Symbol) -> Option<usize> {
        let entries = self.entry_range(attribute);
        let found = self.entries[entries.clone()].binary_search_by_key(&label, |entry| entry.0);
        found.ok().map(|idx| entries.start + idx)
    }

    /// Changes the weight at `entry`, which is one of `attribute`'s.
    pub fn add(&mut self, attribute: Symbol, entry: usize, change: f32) {
        let (label, weight) = &mut self.entries[entry];
        *weight += change;
        let row = self.slots[attribute as usize].row;
        if row != NO_ROW {
            self.rows[row as usize * self.blocks..].as_flattened_mut()[*label as usize] = *weight;
        }
    }

    /// Adds the weights of the attributes, times their values, to one row of `scores`.
    #[inline(always)]
    pub fn add_scores<S: Simd>(
        &self,
        simd: S,
        row: impl Iterator<Item = (Symbol, f32)>,
        scores: &mut [Block],
    ) {
        let (blocks, rows) = (scores.len(), &*self.rows);
        // The first two blocks are summed in registers, where scalar stores do not stall them.
        let mut accumulators = [load(simd, &[0.0; LANES]); 2];
        for (attribute, value) in row {
            let Some([slot, next, ..]) = self.slots.get(attribute as usize..) else {
                continue;
            };
            if slot.row == NO_ROW {
                for &(label, weight) in
                    &self.entries[slot.first_entry as usize..next.first_entry as usize]
                {
                    scores.as_flattened_mut()[label as usize] += weight * value;
                }
                continue;
            }
            let weights = &rows[slot.row as usize * blocks..][..blocks];
            for (sum, block) in accumulators.iter_mut().zip(weights) {
                *sum += load(simd, block) * value;
            }
            for idx in accumulators.len()..blocks {
                scores[idx] = (load(simd, &scores[idx]) + load(simd, &weights[idx]) * value).into();
            }
        }
        for (block, sum) in scores.iter_mut().zip(accumulators) {
            *block = (load(simd, block) + sum).into();
        }
    }
}
