//! Transition weights, laid out for the vectorised recurrences.

use instances::Symbol;

use crate::simd::{Block, Blocks, LANES, MIN_EXPONENT, count_blocks};

/// The number of rows that a recurrence processes at a time, with one independent accumulator each.
pub(crate) const TILE: usize = 4;

/// A square matrix and its transpose, padded to a multiple of [`TILE`] rows and [`LANES`] columns.
#[derive(Clone, Debug)]
pub(crate) struct PaddedMatrix {
    /// Indexed by `[from][to]`.
    pub forward: Blocks,
    /// Indexed by `[to][from]`.
    pub backward: Blocks,
    blocks: usize,
}

/// The tiles of a [`PaddedMatrix`] of factors that have an allowed transition, packed in the order in which a product
/// reads them. With many labels and BIOES, they are less than a third.
#[derive(Clone, Debug)]
pub(crate) struct AllowedTiles {
    /// For each block of columns, the position of its first tile; and then the number of tiles.
    starts: Vec<usize>,
    /// The index of each tile among the rows' tiles.
    indices: Vec<usize>,
    values: Blocks,
}

impl AllowedTiles {
    fn new(table: &[Block], blocks: usize) -> Self {
        let (mut starts, mut indices, mut packed) = (vec![0], Vec::new(), Vec::new());
        for block_idx in 0..blocks {
            for (tile_idx, rows) in table.chunks_exact(TILE * blocks).enumerate() {
                let tile: [Block; TILE] = std::array::from_fn(|k| rows[k * blocks + block_idx]);
                if tile
                    .as_flattened()
                    .iter()
                    .fold(false, |any, &factor| any | (factor != 0.0))
                {
                    indices.push(tile_idx);
                    packed.extend(tile);
                }
            }
            starts.push(indices.len());
        }
        let mut values = Blocks::zeros(packed.len());
        values.copy_from_slice(&packed);
        Self {
            starts,
            indices,
            values,
        }
    }

    /// The tiles in one block of columns, each after its index.
    #[inline(always)]
    pub fn list_tiles(&self, block_idx: usize) -> impl Iterator<Item = (usize, &[Block; TILE])> {
        let positions = self.starts[block_idx]..self.starts[block_idx + 1];
        self.indices[positions.clone()]
            .iter()
            .copied()
            .zip(&self.values.as_chunks().0[positions])
    }
}

impl PaddedMatrix {
    fn new(n_labels: usize, weights: &[f32], padding: f32, map: impl Fn(f32) -> f32) -> Self {
        let blocks = count_blocks(n_labels);
        let mut forward = Blocks::zeros(n_labels.next_multiple_of(TILE) * blocks);
        forward.fill([padding; LANES]);
        let mut matrix = Self {
            backward: forward.clone(),
            forward,
            blocks,
        };
        for (idx, &weight) in weights.iter().enumerate() {
            matrix.set(idx / n_labels, idx % n_labels, map(weight));
        }
        matrix
    }

    /// The scores, from `weights[from * n_labels + to]`. Minus infinity forbids a transition.
    pub fn scores(n_labels: usize, weights: &[f32]) -> Self {
        Self::new(n_labels, weights, f32::NEG_INFINITY, |weight| weight)
    }

    #[inline]
    pub fn get(&self, from: usize, to: usize) -> f32 {
        self.forward[from * self.blocks..].as_flattened()[to]
    }

    /// The sum of these transitions and of the tokens' `scores` along `labels`.
    pub fn path_score(&self, scores: &[Block], labels: &[Symbol]) -> f64 {
        let rows = scores.chunks_exact(self.blocks).zip(labels);
        let states = rows.map(|(row, &label)| row.as_flattened()[label as usize]);
        let steps = labels
            .array_windows()
            .map(|&[from, to]| self.get(from as usize, to as usize));
        states.chain(steps).map(f64::from).sum()
    }

    pub fn set(&mut self, from: usize, to: usize, value: f32) {
        self.forward[from * self.blocks..].as_flattened_mut()[to] = value;
        self.backward[to * self.blocks..].as_flattened_mut()[from] = value;
    }
}

/// Transition scores, and their exponentials for forward-backward.
#[derive(Clone, Debug)]
pub(crate) struct Transitions {
    pub scores: PaddedMatrix,
    /// `exp(score - max_weight)`, but no less than `exp(MIN_EXPONENT)` unless forbidden.
    pub factors: PaddedMatrix,
    /// Those of `factors.forward`, and of `factors.backward`.
    pub allowed_tiles: [AllowedTiles; 2],
    pub max_weight: f32,
    /// The lowest weight of an allowed transition.
    pub min_weight: f32,
}

impl Transitions {
    /// From weights as [`PaddedMatrix::scores`] takes them.
    pub fn new(n_labels: usize, weights: &[f32]) -> Self {
        let max_weight = weights.iter().copied().fold(f32::MIN, f32::max);
        let factor = |weight: f32| match weight {
            f32::NEG_INFINITY => 0.0,
            _ => libm::expf((weight - max_weight).max(MIN_EXPONENT)),
        };
        let factors = PaddedMatrix::new(n_labels, weights, 0.0, factor);
        Self {
            scores: PaddedMatrix::scores(n_labels, weights),
            allowed_tiles: [&factors.forward, &factors.backward]
                .map(|table| AllowedTiles::new(table, factors.blocks)),
            factors,
            max_weight,
            min_weight: (weights.iter().copied().filter(|weight| weight.is_finite()))
                .fold(max_weight, f32::min),
        }
    }

    /// A transition's score minus `max_weight`, with the same rounding error as its factor. In a
    /// loss, that error then cancels against the partition function's.
    pub fn log_factor(&self, from: usize, to: usize) -> f64 {
        let exact = f64::from(self.scores.get(from, to)) - f64::from(self.max_weight);
        if exact < f64::from(MIN_EXPONENT) {
            exact
        } else {
            libm::log(f64::from(self.factors.get(from, to)))
        }
    }
}

/// The tiles of a table's rows, each with the values of `row` for those labels.
#[inline(always)]
pub(crate) fn tiles<'a>(
    table: &'a [Block],
    row: &'a [Block],
) -> impl Iterator<Item = (&'a [Block], &'a [f32; TILE])> {
    table
        .chunks_exact(TILE * row.len())
        .zip(row.as_flattened().as_chunks().0)
}
