//! Scaled forward-backward in `f32`, vectorised over labels.
//!
//! With `e[t]` the exponentials of a token's scores and `M` those of the transitions:
//!
//! ```text
//! alpha[t] = e[t] * (alpha[t-1] M) / sum(alpha[t-1])
//! beta[t]  = (M emission_beta[t+1]) / sum(emission_beta[t+1])
//! emission_beta[t] = e[t] * beta[t]
//! ```
//!
//! Each direction has its own scale, so the two run in one loop and hide each other's latency.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use crate::chain::transitions::{AllowedTiles, PaddedMatrix, TILE, Transitions};
use crate::simd::{Block, Blocks, LANES, LogProduct, exp_row, load, scale, sum};

/// No `alpha` or `emission_beta` falls below this, so no path is lost to underflow.
const FLOOR: f32 = 1e-24;

/// While `alpha[t] · beta[t]` is at least this, what [`FLOOR`] adds to the paths is negligible.
const MIN_OVERLAP: f32 = 1e-16;

/// Reusable buffers, each with one row per token.
#[derive(Debug, Default)]
pub(crate) struct ForwardBackward {
    /// The probability of each label. Until the last step it holds `e`.
    pub marginals: Blocks,
    emission_beta: Blocks,
    alpha: Blocks,
    beta: Blocks,
    /// The factor that converts `alpha[t-1][i] * M[i][j] * emission_beta[t][j]` into the
    /// probability of that pair.
    pair_scales: Vec<f32>,
    /// `1 / sum(emission_beta[t])`, for every token but the first.
    beta_scales: Vec<f32>,
}

impl ForwardBackward {
    /// Finds the marginals of a sentence of at least one token, and returns the logarithm of the
    /// sum over all paths of their transitions' factors times the exponential of their `scores`.
    ///
    /// Returns `None` if the scores are too far apart for `f32`.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        blocks: usize,
        transitions: &Transitions,
        scores: &[Block],
    ) -> Option<f64> {
        let len = scores.len() / blocks;
        let row = |t: usize| t * blocks..t * blocks + blocks;
        let emissions = self.marginals.reuse(scores.len());
        let (alpha, beta) = (
            self.alpha.reuse(scores.len()),
            self.beta.reuse(scores.len()),
        );
        let emission_beta = self.emission_beta.reuse(scores.len());
        self.pair_scales.resize(len, 0.0);
        self.beta_scales.resize(len, 0.0);
        let [forward, backward] = &transitions.allowed_tiles;

        let mut shift = 0.0;
        for (scores, out) in scores
            .chunks_exact(blocks)
            .zip(emissions.chunks_exact_mut(blocks))
        {
            shift += f64::from(exp_row(simd, scores, out));
        }
        alpha[row(0)].copy_from_slice(&emissions[row(0)]);
        emission_beta[row(len - 1)].copy_from_slice(&emissions[row(len - 1)]);
        beta[row(len - 1)].fill([1.0; LANES]);

        let mut total = LogProduct::ONE;
        for t in 1..len {
            let back = len - 1 - t;
            let (previous, alpha_now) =
                alpha[(t - 1) * blocks..][..2 * blocks].split_at_mut(blocks);
            let (emission_beta_now, following) =
                emission_beta[back * blocks..][..2 * blocks].split_at_mut(blocks);
            let previous_sum = sum(simd, previous);
            let (alpha_scale, beta_scale) = (1.0 / previous_sum, 1.0 / sum(simd, following));
            total.multiply(previous_sum);
            self.pair_scales[t] = alpha_scale;
            self.beta_scales[back + 1] = beta_scale;
            for idx in 0..blocks {
                let emission = load(simd, &emissions[t * blocks + idx]) * alpha_scale;
                alpha_now[idx] = (multiply_matrix(simd, previous, forward, idx) * emission)
                    .max(FLOOR)
                    .into();
                let new_beta = multiply_matrix(simd, following, backward, idx) * beta_scale;
                beta[back * blocks + idx] = new_beta.into();
                emission_beta_now[idx] = (new_beta * load(simd, &emissions[back * blocks + idx]))
                    .max(FLOOR)
                    .into();
            }
        }
        total.multiply(sum(simd, &alpha[row(len - 1)]));

        let mut is_accurate = shift.is_finite();
        let rows = alpha.chunks_exact(blocks).zip(beta.chunks_exact(blocks));
        for ((out, (alpha, beta)), pair_scale) in emissions
            .chunks_exact_mut(blocks)
            .zip(rows)
            .zip(&mut self.pair_scales)
        {
            for idx in 0..blocks {
                out[idx] = (load(simd, &alpha[idx]) * load(simd, &beta[idx])).into();
            }
            let overlap = sum(simd, out);
            is_accurate &= overlap >= MIN_OVERLAP;
            let inverse = 1.0 / overlap;
            scale(simd, out, inverse);
            *pair_scale *= inverse;
        }
        is_accurate.then(|| shift + total.log())
    }

    /// Propagates `mass`, the probability of each label at `token - 1`, to `next`, which must be
    /// zeroed. Label `j` follows `i` with the probability
    /// `M[i][j] * emission_beta[j] / (beta[i] * sum(emission_beta))`.
    pub fn propagate_forward(
        &self,
        blocks: usize,
        factors: &PaddedMatrix,
        token: usize,
        mass: &[f64],
        next: &mut [f64],
    ) {
        let beta = self.beta[(token - 1) * blocks..].as_flattened();
        for ((&mass, &beta), factors) in mass.iter().zip(beta).zip(factors.forward.chunks(blocks)) {
            if mass > 0.0 && beta > 0.0 {
                let ratio = mass / f64::from(beta);
                for (next, &factor) in next.iter_mut().zip(factors.as_flattened()) {
                    *next += ratio * f64::from(factor);
                }
            }
        }
        let emission_beta = self.emission_beta[token * blocks..][..blocks].as_flattened();
        let scale = 1.0 / emission_beta.iter().copied().map(f64::from).sum::<f64>();
        for (next, &emission_beta) in next.iter_mut().zip(emission_beta) {
            *next *= f64::from(emission_beta) * scale;
        }
    }

    /// The probability that `token` has the label `to`, given that the token before it has `from`.
    pub fn compute_transition_probability(
        &self,
        blocks: usize,
        factors: &PaddedMatrix,
        token: usize,
        [from, to]: [usize; 2],
    ) -> f64 {
        let beta = self.beta[(token - 1) * blocks..].as_flattened()[from];
        let emission_beta = self.emission_beta[token * blocks..].as_flattened()[to];
        let numerator = f64::from(factors.get(from, to)) * f64::from(emission_beta);
        match beta > 0.0 {
            true => numerator * f64::from(self.beta_scales[token]) / f64::from(beta),
            false => 0.0,
        }
    }

    /// Adds to `sums`, a matrix shaped like `M`, the expected count of each transition divided by
    /// its factor. This overwrites `emission_beta`.
    #[inline(always)]
    pub fn add_pair_counts<S: Simd>(
        &mut self,
        simd: S,
        blocks: usize,
        transitions: &Transitions,
        sums: &mut [Block],
    ) {
        let (alpha, emission_beta) = (&*self.alpha, &mut self.emission_beta[blocks..]);
        for (row, &factor) in emission_beta
            .chunks_exact_mut(blocks)
            .zip(&self.pair_scales[1..])
        {
            scale(simd, row, factor);
        }
        for idx in 0..blocks {
            for (tile_idx, _) in transitions.allowed_tiles[0].list_tiles(idx) {
                let tile = &mut sums[tile_idx * TILE * blocks..][..TILE * blocks];
                let mut accumulators = [f32x16::splat(simd, 0.0); TILE];
                for (previous, following) in alpha
                    .chunks_exact(blocks)
                    .zip(emission_beta.chunks_exact(blocks))
                {
                    let from = &previous.as_flattened().as_chunks::<TILE>().0[tile_idx];
                    let to = load(simd, &following[idx]);
                    for k in 0..TILE {
                        accumulators[k] += to * from[k];
                    }
                }
                for k in 0..TILE {
                    tile[k * blocks + idx] =
                        (load(simd, &tile[k * blocks + idx]) + accumulators[k]).into();
                }
            }
        }
    }
}

/// Block `idx` of `row` times `table`.
#[inline(always)]
fn multiply_matrix<S: Simd>(simd: S, row: &[Block], table: &AllowedTiles, idx: usize) -> f32x16<S> {
    let (mut accumulators, values) = (
        [f32x16::splat(simd, 0.0); TILE],
        row.as_flattened().as_chunks::<TILE>().0,
    );
    for (tile_idx, tile) in table.list_tiles(idx) {
        for k in 0..TILE {
            accumulators[k] += load(simd, &tile[k]) * values[tile_idx][k];
        }
    }
    (accumulators[0] + accumulators[1]) + (accumulators[2] + accumulators[3])
}
