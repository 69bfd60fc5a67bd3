//! Viterbi and n-best decoding.

use std::collections::BTreeSet;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use instances::Symbol;

use crate::Error;
use crate::chain::sparse_step::SparseStep;
use crate::chain::transitions::{PaddedMatrix, TILE, tiles};
use crate::simd::{Block, Blocks, argmax, load, reduce_max};

/// A labelling of a whole sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// One label for each token.
    pub labels: Vec<Symbol>,
    /// The sum of its weights. Its probability is `exp(score - log_partition)`.
    pub score: f64,
}

/// Reusable buffers for Viterbi decoding.
#[derive(Debug, Default)]
pub(crate) struct Viterbi {
    /// The best path.
    pub labels: Vec<Symbol>,
    /// For each token and label, the score of the best path that ends there, minus an offset that
    /// keeps the token's row near 0.
    best: Blocks,
    row: Blocks,
}

impl Viterbi {
    /// Finds the best path: `best[t][j] = scores[t][j] + max(best[t-1][i] + transitions[i][j])`.
    /// Ties go to the lowest label, from the last token back.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        blocks: usize,
        transitions: &PaddedMatrix,
        sparse_step: Option<&SparseStep>,
        scores: &[Block],
    ) -> Result<(), Error> {
        let len = scores.len() / blocks;
        self.labels.resize(len, 0);
        if len == 0 {
            return Ok(());
        }
        let (best, row) = (
            self.best.reuse(scores.len()),
            &mut self.row.reuse(blocks)[..blocks],
        );
        let (forward, backward) = (&*transitions.forward, &*transitions.backward);
        best[..blocks].copy_from_slice(&scores[..blocks]);
        for t in 1..len {
            let (previous, current) = best[(t - 1) * blocks..][..2 * blocks].split_at_mut(blocks);
            let shift = reduce_max(simd, previous);
            if shift == f32::NEG_INFINITY {
                return Err(Error::NoPath);
            }
            if let Some(sparse_step) = sparse_step.filter(|_| blocks > 2) {
                sparse_step.run(simd, transitions, previous, row, current);
                for (block, scores) in current.iter_mut().zip(&scores[t * blocks..]) {
                    *block = (load(simd, block) - shift + load(simd, scores)).into();
                }
                continue;
            }
            for idx in 0..blocks {
                let mut accumulators = [f32x16::splat(simd, f32::NEG_INFINITY); TILE];
                for (tile, values) in tiles(forward, previous) {
                    for k in 0..TILE {
                        accumulators[k] =
                            accumulators[k].max(load(simd, &tile[k * blocks + idx]) + values[k]);
                    }
                }
                let max = accumulators[0]
                    .max(accumulators[1])
                    .max(accumulators[2].max(accumulators[3]));
                current[idx] = (max - shift + load(simd, &scores[t * blocks + idx])).into();
            }
        }
        let last = &best[(len - 1) * blocks..][..blocks];
        if reduce_max(simd, last) == f32::NEG_INFINITY {
            return Err(Error::NoPath);
        }
        // Recomputing one predecessor per token is cheaper than storing all backpointers.
        let mut label = argmax(simd, last);
        self.labels[len - 1] = label as Symbol;
        for t in (0..len - 1).rev() {
            for idx in 0..blocks {
                row[idx] = (load(simd, &best[t * blocks + idx])
                    + load(simd, &backward[label * blocks + idx]))
                .into();
            }
            label = argmax(simd, row);
            self.labels[t] = label as Symbol;
        }
        Ok(())
    }

    /// After [`Self::run`], the `n` best paths.
    ///
    /// Every other path deviates from a better parent: it shares the parent's labels after some
    /// token, differs at that token, and has the best prefix before it. `best` gives the exact cost
    /// of each deviation, so only the returned paths are built.
    pub fn n_best(
        &self,
        n_labels: usize,
        transitions: &PaddedMatrix,
        n: usize,
    ) -> Vec<Vec<Symbol>> {
        let len = self.labels.len();
        let blocks = self.best.len() / len.max(1);
        let score = |labels: &[Symbol], t: usize, label: usize| {
            let transition = labels
                .get(t + 1)
                .map_or(0.0, |&to| transitions.get(label, to as usize));
            self.best[t * blocks..].as_flattened()[label] + transition
        };
        let mut paths = Vec::new();
        // Each entry is (bits of the non-negative cost, parent index, token, new label).
        let mut deviations = BTreeSet::new();
        let (mut labels, mut cost, mut prefix_len) = (self.labels.clone(), 0.0, len);
        while paths.len() < n {
            for t in 0..prefix_len {
                let current_score = score(&labels, t, labels[t] as usize);
                for label in (0..n_labels).filter(|&label| label != labels[t] as usize) {
                    let total = cost + f64::from(current_score - score(&labels, t, label));
                    let deviation = (total.to_bits(), paths.len(), t, label);
                    let full = deviations.len() >= n - paths.len();
                    if total.is_finite() && !(full && deviations.last() < Some(&deviation)) {
                        deviations.insert(deviation);
                        if full {
                            deviations.pop_last();
                        }
                    }
                }
            }
            paths.push(labels);
            let Some((bits, parent, token, label)) = deviations.pop_first() else {
                break;
            };
            (labels, cost, prefix_len) = (paths[parent].clone(), f64::from_bits(bits), token);
            labels[token] = label as Symbol;
            for t in (0..token).rev() {
                let better = |a, b| {
                    if score(&labels, t, b) > score(&labels, t, a) {
                        b
                    } else {
                        a
                    }
                };
                labels[t] = (1..n_labels).fold(0, better) as Symbol;
            }
        }
        paths
    }
}
