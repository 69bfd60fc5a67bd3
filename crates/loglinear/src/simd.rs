//! Vector arithmetic that gives the same bits with every instruction set: always 16 lanes, no fused
//! multiply-add, and a polynomial `exp`.

use std::ops::{Deref, DerefMut};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

pub(crate) const LANES: usize = 16;

/// The lower clamp on arguments of `exp`. It keeps products of exponentials out of the slow
/// subnormal range.
pub(crate) const MIN_EXPONENT: f32 = -60.0;

/// The values of one vector. A row with one value per label is padded to a multiple of [`LANES`].
pub(crate) type Block<T = f32> = [T; LANES];

/// The number of blocks in a row of `n_labels` values.
pub(crate) fn count_blocks(n_labels: usize) -> usize {
    n_labels.div_ceil(LANES)
}

/// Runs `$body` with the instruction set `$level`. It is specialised for `$blocks` equal to 1 and
/// 2, so that loops over `$blocks` are unrolled.
macro_rules! vectorised {
    ($level:expr, $simd:ident, $blocks:ident => $body:expr) => {
        match $blocks {
            1 => fearless_simd::dispatch!($level, $simd => { let $blocks = 1; $body }),
            2 => fearless_simd::dispatch!($level, $simd => { let $blocks = 2; $body }),
            _ => fearless_simd::dispatch!($level, $simd => $body),
        }
    };
}
pub(crate) use vectorised;

/// A buffer of blocks, each aligned to a cache line.
#[derive(Debug, Default)]
pub(crate) struct Blocks<T = f32> {
    values: Vec<T>,
    first: usize,
    len: usize,
}

impl<T: Copy + Default> Blocks<T> {
    pub fn zeros(len: usize) -> Self {
        let values = vec![T::default(); (len + 1) * LANES];
        let first = values
            .as_ptr()
            .align_offset(size_of::<Block<T>>())
            .min(LANES);
        Self { values, first, len }
    }

    /// Resizes to `len` blocks with unspecified contents, which the caller must overwrite.
    #[inline]
    pub fn reuse(&mut self, len: usize) -> &mut [Block<T>] {
        if (len + 1) * LANES > self.values.len() {
            *self = Self::zeros(len + len / 4);
        }
        self.len = len;
        self
    }
}

impl<T: Copy + Default> Clone for Blocks<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::zeros(self.len);
        copy.copy_from_slice(self);
        copy
    }
}

impl<T> Deref for Blocks<T> {
    type Target = [Block<T>];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        self.values[self.first..][..self.len * LANES].as_chunks().0
    }
}

impl<T> DerefMut for Blocks<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.values[self.first..][..self.len * LANES]
            .as_chunks_mut()
            .0
    }
}

/// The scores of a token without attributes: 0 for the labels, and minus infinity for the padding.
pub(crate) fn new_score_row(n_labels: usize) -> Blocks {
    let mut row = Blocks::zeros(count_blocks(n_labels));
    row.as_flattened_mut()[n_labels..].fill(f32::NEG_INFINITY);
    row
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, block: &Block) -> f32x16<S> {
    f32x16::load_array_ref(simd, block)
}

/// `exp` of values from [`MIN_EXPONENT`] to 0, to about one part in ten million.
#[inline(always)]
pub(crate) fn exp<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    // Adding this rounds to an integer n, and leaves n + 127 in the low bits.
    const ROUND: f32 = 12_582_912.0 + 127.0;
    // ln 2 in two parts, the first so short that n times it is exact.
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = (std::f64::consts::LN_2 - 355.0 / 512.0) as f32;
    let x = x.max(f32x16::splat(simd, MIN_EXPONENT));
    let shifted = x * std::f32::consts::LOG2_E + ROUND;
    let n = shifted - ROUND;
    let r = x - n * LN_2_HIGH - n * LN_2_LOW;
    let square = r * r;
    let high = (r * (1.0 / 120.0) + 1.0 / 24.0) + square * (r * (1.0 / 5040.0) + 1.0 / 720.0);
    let series = (r + square * ((r * (1.0 / 6.0) + 0.5) + square * high)) + 1.0;
    let bits: u32x16<S> = shifted.to_bits();
    series * f32x16::from_bits(bits << 23)
}

#[inline(always)]
pub(crate) fn reduce_max<S: Simd>(simd: S, row: &[Block]) -> f32 {
    let mut max = load(simd, &row[0]);
    for block in &row[1..] {
        max = max.max(load(simd, block));
    }
    max.reduce_max()
}

#[inline(always)]
pub(crate) fn sum<S: Simd>(simd: S, row: &[Block]) -> f32 {
    let mut total = load(simd, &row[0]);
    for block in &row[1..] {
        total += load(simd, block);
    }
    total.reduce_sum()
}

#[inline(always)]
pub(crate) fn scale<S: Simd>(simd: S, row: &mut [Block], factor: f32) {
    for block in row {
        (load(simd, block) * factor).store_array(block);
    }
}

/// Writes `exp(score - max)` for each score, and returns `max`, the highest score.
#[inline(always)]
pub(crate) fn exp_row<S: Simd>(simd: S, scores: &[Block], out: &mut [Block]) -> f32 {
    let max = reduce_max(simd, scores);
    for (block, out) in scores.iter().zip(out) {
        exp(simd, load(simd, block) - max).store_array(out);
    }
    max
}

/// The softmax of `scores`, truncated to `n_labels`.
#[inline(always)]
pub(crate) fn softmax<S: Simd>(simd: S, scores: &[Block], n_labels: usize) -> Vec<f32> {
    let mut row = scores.to_vec();
    exp_row(simd, scores, &mut row);
    let total = sum(simd, &row);
    scale(simd, &mut row, 1.0 / total);
    row.as_flattened()[..n_labels].to_vec()
}

/// The index of the first maximum of `row`.
#[inline(always)]
pub(crate) fn argmax<S: Simd>(simd: S, row: &[Block]) -> usize {
    let max = reduce_max(simd, row);
    let mut position = 0;
    for (block_idx, block) in row.iter().enumerate().rev() {
        let hits = load(simd, block).simd_eq(max).to_bitmask();
        if hits != 0 {
            position = block_idx * LANES + hits.trailing_zeros() as usize;
        }
    }
    position
}

/// The logarithm of a long product. It calls `log` only when `product` nears overflow or underflow.
pub(crate) struct LogProduct {
    product: f64,
    log: f64,
}

impl LogProduct {
    pub const ONE: Self = Self {
        product: 1.0,
        log: 0.0,
    };

    #[inline(always)]
    pub fn multiply(&mut self, factor: f32) {
        self.product *= f64::from(factor);
        if !(1e-200..1e200).contains(&self.product) {
            *self = Self {
                product: 1.0,
                log: self.log(),
            };
        }
    }

    #[inline(always)]
    pub fn log(&self) -> f64 {
        self.log + libm::log(self.product)
    }
}
