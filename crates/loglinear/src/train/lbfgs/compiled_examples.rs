//! The examples, compiled for the many passes of L-BFGS.
//!
//! A frequent (dense) attribute's weights are scattered over a full row of a table, so that one
//! vector addition scores all labels. A rare (sparse) attribute's few weights are listed
//! individually, with the token and label that they add to. Neither loop has a data-dependent
//! branch.
//!
//! The optimiser's point holds the weights of the sparse attributes, then those of the dense ones.

use std::ops::Range;

use instances::Symbol;
use rayon::prelude::*;

use crate::Error;
use crate::examples::split_mut;
use crate::simd::{Block, Blocks, LANES, count_blocks};
use crate::train::layout::{MAX_CELLS, ParameterLayout};
use crate::train::lbfgs::batch::{
    AttributeStorage, Batch, GradientSums, OCCURRENCES_PER_ROW, UNIT,
};
use crate::train::task::Task;

/// A batch ends at the first sentence boundary after this many tokens.
const TOKENS_PER_BATCH: usize = 1024;

/// The number of dense attributes per parallel task.
const ATTRIBUTES_PER_TASK: usize = 512;

pub(crate) struct CompiledExamples {
    pub batches: Vec<Batch>,
    pub blocks: usize,
    /// For each weight of the layout, its index in the point.
    pub point_indices: Vec<u32>,
    /// For each index in the point, the largest magnitude of its attribute's values. The batches
    /// hold the values divided by it. Empty if all values are 1.
    pub scales: Vec<f32>,
    n_sparse_weights: usize,
    n_rows: usize,
    dense: Vec<DenseAttribute>,
    /// The label of each weight of the dense attributes.
    labels: Vec<Symbol>,
}

/// A frequent attribute, stored as full rows.
struct DenseAttribute {
    /// Its range in `CompiledExamples::labels`.
    weights: Range<usize>,
    n_rows: usize,
    first_row: usize,
}

impl CompiledExamples {
    pub fn new(task: &Task<'_>, layout: &ParameterLayout) -> Result<Self, Error> {
        let examples = &task.examples;
        let blocks = count_blocks(examples.n_labels);
        let n_attributes = examples.n_attributes.max(layout.states.n_attributes());
        let count = |attribute: usize| layout.counts.get(attribute).copied().unwrap_or(0);
        let n_weights = |attribute: usize| layout.states.entry_range(attribute as Symbol).len();
        // Sparse entries must be faster than a row at each occurrence, and few enough to justify
        // their memory.
        let is_sparse = |attribute: usize| {
            count(attribute) * n_weights(attribute)
                <= (48 * blocks).min(OCCURRENCES_PER_ROW as usize)
                && (n_weights(attribute) <= 4 * blocks || count(attribute) == 0)
        };
        let n_sparse_weights = (0..n_attributes)
            .filter(|&id| is_sparse(id))
            .map(n_weights)
            .sum();

        let mut compiled = Self {
            batches: Vec::new(),
            blocks,
            point_indices: Vec::with_capacity(layout.states.len()),
            scales: Vec::new(),
            n_sparse_weights,
            n_rows: 0,
            dense: Vec::new(),
            labels: Vec::new(),
        };
        let mut storage = Vec::with_capacity(n_attributes);
        let mut sparse_labels = Vec::with_capacity(n_sparse_weights);
        let mut weights = layout.states.iter();
        for attribute in 0..n_attributes {
            let n_weights = n_weights(attribute);
            let labels = weights.by_ref().take(n_weights).map(|weight| weight.label);
            let index;
            if is_sparse(attribute) {
                index = sparse_labels.len();
                sparse_labels.extend(labels);
                storage.push(AttributeStorage::Sparse {
                    index: index as u32,
                    n_weights: n_weights as u16,
                });
            } else {
                let (first, first_row) = (compiled.labels.len(), compiled.n_rows);
                let n_rows = count(attribute).div_ceil(OCCURRENCES_PER_ROW as usize);
                index = n_sparse_weights + first;
                compiled.labels.extend(labels);
                compiled.dense.push(DenseAttribute {
                    weights: first..first + n_weights,
                    n_rows,
                    first_row,
                });
                compiled.n_rows += n_rows;
                storage.push(AttributeStorage::Dense {
                    row: first_row as u32,
                    occurrences: 0,
                });
            }
            compiled
                .point_indices
                .extend(index as u32..(index + n_weights) as u32);
        }
        Error::check_limit("weights", compiled.n_rows * blocks * LANES, MAX_CELLS)?;

        let mut max_values = Vec::new();
        if examples.rows.has_values() {
            max_values = vec![0.0f32; n_attributes];
            for (attribute, value) in examples.rows.iter().flat_map(|row| row.iter()) {
                max_values[attribute as usize] = max_values[attribute as usize].max(value.abs());
            }
            max_values
                .iter_mut()
                .filter(|max| !max.is_normal())
                .for_each(|max| *max = 1.0);
            compiled.scales = vec![1.0; compiled.point_indices.len()];
            for (weight, &index) in layout.states.iter().zip(&compiled.point_indices) {
                compiled.scales[index as usize] = max_values[weight.attribute as usize];
            }
        }

        let mut batch = Batch::default();
        let mut add_batch = |sentence: Range<usize>| {
            for row_idx in sentence.clone() {
                let first_cell = batch.n_tokens() * blocks * LANES;
                Error::check_limit("tokens times labels in a sentence", first_cell, MAX_CELLS)?;
                batch.push(
                    examples.rows.row(row_idx),
                    first_cell as u32,
                    &mut storage,
                    &sparse_labels,
                    &max_values,
                );
            }
            batch.lengths.push(sentence.len());
            if batch.n_tokens() >= TOKENS_PER_BATCH || sentence.end == examples.rows.len() {
                compiled.batches.push(batch.take(sentence.end));
            }
            Ok(())
        };
        if task.has_transitions {
            examples.sentence_rows().try_for_each(&mut add_batch)?;
        } else {
            (0..examples.rows.len()).try_for_each(|idx| add_batch(idx..idx + 1))?;
        }
        Ok(compiled)
    }

    /// A table for [`Self::scatter_weights`] to fill.
    pub fn new_table<T: Copy + Default>(&self) -> Blocks<T> {
        Blocks::zeros(self.n_rows * self.blocks)
    }

    pub fn new_sums(&self) -> GradientSums {
        GradientSums {
            sparse: vec![0; self.n_sparse_weights],
            table: self.new_table(),
        }
    }

    /// The number of threads above which clearing and reading their [`GradientSums`] in each pass
    /// costs more than it saves.
    pub fn max_useful_threads(&self) -> usize {
        let row = self.blocks * LANES;
        let work: usize = self
            .batches
            .iter()
            .map(|batch| batch.estimate_cost(row))
            .sum();
        let size = self.n_sparse_weights + self.n_rows * row + 1;
        (work / (8 * size)).max(2).min(self.batches.len())
    }

    /// Copies the weights of the dense attributes from `point` to their rows.
    pub fn scatter_weights(&self, point: &[f32], table: &mut [Block]) {
        let (weights, blocks) = (&point[self.n_sparse_weights..], self.blocks);
        let size = |task: &[DenseAttribute]| task.iter().map(|dense| dense.n_rows * blocks).sum();
        let parts = split_mut(table, self.dense.chunks(ATTRIBUTES_PER_TASK).map(size));
        self.dense
            .par_chunks(ATTRIBUTES_PER_TASK)
            .zip(parts)
            .for_each(|(task, part)| {
                for dense in task {
                    let rows = &mut part[(dense.first_row - task[0].first_row) * blocks..];
                    for idx in dense.weights.clone() {
                        rows.as_flattened_mut()[self.labels[idx] as usize] = weights[idx];
                    }
                    for row_idx in 1..dense.n_rows {
                        rows.copy_within(..blocks, row_idx * blocks);
                    }
                }
            });
    }

    /// Writes the total of the threads' sums for each state weight.
    pub fn reduce_sums(&self, sums: &[&GradientSums], totals: &mut [f32]) {
        const WEIGHTS_PER_TASK: usize = 4096;
        let (sparse, dense) = totals.split_at_mut(self.n_sparse_weights);
        sparse
            .par_chunks_mut(WEIGHTS_PER_TASK)
            .enumerate()
            .for_each(|(task_idx, part)| {
                let mut fixed_point = [0; WEIGHTS_PER_TASK];
                for sums in sums {
                    for (fixed_point, sum) in fixed_point
                        .iter_mut()
                        .zip(&sums.sparse[task_idx * WEIGHTS_PER_TASK..])
                    {
                        *fixed_point += sum;
                    }
                }
                for (total, &fixed_point) in part.iter_mut().zip(&fixed_point) {
                    *total = fixed_point as f32 / UNIT;
                }
            });
        let width = self.blocks * LANES;
        let tables: Vec<&[i32]> = sums.iter().map(|sums| sums.table.as_flattened()).collect();
        let size = |task: &[DenseAttribute]| task.iter().map(|dense| dense.weights.len()).sum();
        let parts = split_mut(dense, self.dense.chunks(ATTRIBUTES_PER_TASK).map(size));
        self.dense
            .par_chunks(ATTRIBUTES_PER_TASK)
            .zip(parts)
            .for_each(|(task, part)| {
                let mut fixed_point = vec![0i64; width];
                for dense in task {
                    fixed_point.fill(0);
                    for table in &tables {
                        for row in table[dense.first_row * width..][..dense.n_rows * width]
                            .chunks_exact(width)
                        {
                            fixed_point
                                .iter_mut()
                                .zip(row)
                                .for_each(|(fixed_point, &sum)| *fixed_point += i64::from(sum));
                        }
                    }
                    for idx in dense.weights.clone() {
                        part[idx - task[0].weights.start] =
                            fixed_point[self.labels[idx] as usize] as f32 / UNIT;
                    }
                }
            });
    }
}
