//! One step of Viterbi decoding in time linear in the number of labels, for transitions like those of BIOES.
//!
//! There, `B-x` and `I-x` have two successors each, and are processed as a list of edges. All other labels have the
//! same many successors, so the best of them usually dominates the rest, which are then skipped. The result is exact.

use std::sync::OnceLock;

use fearless_simd::prelude::*;

use crate::chain::transitions::PaddedMatrix;
use crate::simd::{Block, Blocks, LANES, argmax, count_blocks, load};

/// A label with at most this many allowed successors is narrow, and any other is wide.
const MAX_NARROW_SUCCESSORS: usize = 4;

/// Rounding cannot close a gap of this size.
const DOMINANCE_MARGIN: f32 = 0.01;

#[derive(Clone, Debug)]
pub(crate) struct SparseStep {
    /// The allowed transitions from narrow labels: from, to and weight.
    edges: Vec<(u16, u16, f32)>,
    /// 0 for a wide label, and minus infinity for the others and the padding.
    wide_mask: Blocks,
    /// For each label, computed on first use: the most that each label's transitions exceed its own, to any successor.
    advantages: Vec<OnceLock<Blocks>>,
}

impl SparseStep {
    /// `None` if dense steps are as fast: with few labels, or few narrow ones.
    pub fn new(n_labels: usize, scores: &PaddedMatrix) -> Option<Self> {
        let (mut edges, mut narrow_count) = (Vec::new(), 0);
        let mut wide_mask = Blocks::zeros(count_blocks(n_labels));
        wide_mask.fill([f32::NEG_INFINITY; LANES]);
        for from in 0..n_labels {
            let row = (0..n_labels).map(|to| (from as u16, to as u16, scores.get(from, to)));
            let allowed = row.filter(|edge| edge.2 > f32::NEG_INFINITY);
            if allowed.clone().nth(MAX_NARROW_SUCCESSORS).is_none() {
                edges.extend(allowed);
                narrow_count += 1;
            } else {
                wide_mask.as_flattened_mut()[from] = 0.0;
            }
        }
        (n_labels > 2 * LANES && 4 * narrow_count >= n_labels).then(|| Self {
            edges,
            wide_mask,
            advantages: vec![OnceLock::new(); n_labels],
        })
    }

    /// Sets `out[to]` to the maximum of `previous[from] + scores[from][to]`. `wide` is scratch space.
    #[inline(always)]
    pub fn run<S: Simd>(
        &self,
        simd: S,
        scores: &PaddedMatrix,
        previous: &[Block],
        wide: &mut [Block],
        out: &mut [Block],
    ) {
        let blocks = previous.len();
        for ((wide, previous), mask) in wide.iter_mut().zip(previous).zip(&*self.wide_mask) {
            *wide = (load(simd, previous) + load(simd, mask)).into();
        }
        out.fill([f32::NEG_INFINITY; LANES]);
        let best = argmax(simd, wide);
        let threshold = wide.as_flattened()[best] - DOMINANCE_MARGIN;
        if threshold > f32::NEG_INFINITY {
            let advantages =
                self.advantages[best].get_or_init(|| self.compute_advantages(scores, best));
            for (block_idx, (block, advantage)) in wide.iter().zip(&**advantages).enumerate() {
                let mut survivors = (load(simd, block) + load(simd, advantage))
                    .simd_ge(threshold)
                    .to_bitmask();
                survivors |= u64::from(block_idx == best / LANES) << (best % LANES);
                while survivors != 0 {
                    let lane = survivors.trailing_zeros() as usize;
                    survivors &= survivors - 1;
                    let row = &scores.forward[(block_idx * LANES + lane) * blocks..][..blocks];
                    for (out, weights) in out.iter_mut().zip(row) {
                        *out = load(simd, out)
                            .max(load(simd, weights) + block[lane])
                            .into();
                    }
                }
            }
        }
        let (previous, out) = (previous.as_flattened(), out.as_flattened_mut());
        for &(from, to, weight) in &self.edges {
            let (score, cell) = (
                previous[usize::from(from)] + weight,
                &mut out[usize::from(to)],
            );
            *cell = if score > *cell { score } else { *cell };
        }
    }

    #[cold]
    fn compute_advantages(&self, scores: &PaddedMatrix, label: usize) -> Blocks {
        let blocks = self.wide_mask.len();
        let get_row = |from: usize| scores.forward[from * blocks..][..blocks].as_flattened();
        let mut advantages = Blocks::zeros(blocks);
        for (from, advantage) in advantages.as_flattened_mut()[..self.advantages.len()]
            .iter_mut()
            .enumerate()
        {
            // `max` ignores the NaN of a successor that neither label has.
            let differences = get_row(from)
                .iter()
                .zip(get_row(label))
                .map(|(own, other)| own - other);
            *advantage = differences.fold(f32::NEG_INFINITY, f32::max);
        }
        advantages
    }
}
