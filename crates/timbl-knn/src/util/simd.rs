//! SIMD instruction set selection, and the vector primitives that the search uses.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64, u16x16, u16x32};
use prefetch_index::prefetch_index;

/// The number of lanes in a byte vector.
pub(crate) const LANES: usize = 64;

/// The number of lanes in a vector of 16-bit words.
pub(crate) const HALF_LANES: usize = LANES / 2;

/// How many rows ahead a pass over non-contiguous rows prefetches.
pub(crate) const PREFETCH_DISTANCE: usize = 24;

/// One byte for each of 64 rows or codes, aligned to a cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct ByteVector(pub [u8; LANES]);

impl ByteVector {
    pub const ZERO: Self = Self([0; LANES]);

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> u8x64<S> {
        u8x64::from_slice(simd, &self.0)
    }
}

impl Default for ByteVector {
    fn default() -> Self {
        Self::ZERO
    }
}

impl<S: Simd> From<u8x64<S>> for ByteVector {
    #[inline(always)]
    fn from(vector: u8x64<S>) -> Self {
        Self(vector.to_array())
    }
}

/// 16 bits for each of 64 queries. Each half is a cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct WordVector(pub [u16; LANES]);

impl WordVector {
    #[inline(always)]
    pub fn from_halves<S: Simd>(low: u16x32<S>, high: u16x32<S>) -> Self {
        let mut words = Self::default();
        low.store_slice(&mut words.0[..HALF_LANES]);
        high.store_slice(&mut words.0[HALF_LANES..]);
        words
    }

    #[inline(always)]
    pub fn load_half<S: Simd>(&self, simd: S, half: usize) -> u16x32<S> {
        u16x32::from_slice(simd, &self.0.as_chunks::<HALF_LANES>().0[half])
    }

    #[inline(always)]
    pub fn multiply_high(&self, factors: &Self) -> Self {
        Self(multiply_high(&self.0, &factors.0))
    }

    /// Converts to bytes, with saturation.
    #[inline(always)]
    pub fn narrow<S: Simd>(&self, simd: S) -> u8x64<S> {
        (self.load_half(simd, 0)).saturating_narrow(self.load_half(simd, 1))
    }
}

impl Default for WordVector {
    #[inline(always)]
    fn default() -> Self {
        Self([0; LANES])
    }
}

/// A table of 64 bytes, in which 64 entries are looked up at once.
///
/// Before AVX-512, an x86 shuffle reads only 16 entries: it takes an index modulo 16, and gives 0
/// for a negative one. There each part of 16 entries is stored XOR the part before it. An index
/// falls by 16 from part to part, so the XOR of all results is the entry in its own part.
#[derive(Clone, Copy)]
pub(crate) struct ShuffleTable(ByteVector);

impl ShuffleTable {
    pub const ZERO: Self = Self(ByteVector::ZERO);

    /// Builds the table from `values` times `scale`, rounded down and saturated to bytes.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, values: &[f32; LANES], scale: f32) -> Self {
        let mut table = ByteVector::ZERO;
        for (byte, value) in table.0.iter_mut().zip(values) {
            *byte = round_to_bits((value * scale).floor().clamp(0.0, 255.0)) as u8;
        }
        if has_16_byte_shuffles(simd) {
            let original = table.0;
            for (byte, previous) in table.0[16..].iter_mut().zip(&original) {
                *byte ^= previous;
            }
        }
        Self(table)
    }

    #[inline(always)]
    pub fn look_up<S: Simd>(&self, simd: S, indices: &ByteVector) -> u8x64<S> {
        let mut indices = indices.load(simd);
        if !has_16_byte_shuffles(simd) {
            return self.0.load(simd).swizzle_dyn(indices);
        }
        let mut entries = u8x64::splat(simd, 0);
        for part in self.0.0.as_chunks::<16>().0 {
            let part = u8x64::block_splat(u8x16::from_slice(simd, part));
            entries ^= part.swizzle_dyn_within_blocks(indices);
            indices -= u8x64::splat(simd, 16);
        }
        entries
    }
}

#[inline(always)]
fn has_16_byte_shuffles<S: Simd>(_simd: S) -> bool {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    return _simd.level().as_sse4_2().is_some() && _simd.level().as_avx512().is_none();
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    false
}

/// A SIMD instruction set that this processor supports. All sets give identical results.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel {
    name: &'static str,
    pub(crate) level: Level,
}

impl SimdLevel {
    /// The instruction sets that this processor supports, fastest first. A model defaults to the
    /// first.
    pub fn available() -> Vec<Self> {
        // `dispatch!` excludes the levels that are disabled at build time.
        let best = dispatch!(Level::new(), simd => simd.level());
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let vector_levels = [
            ("AVX-512", best.as_avx512().map(Level::Avx512)),
            ("AVX2", best.as_avx2().map(Level::Avx2)),
            ("SSE4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let vector_levels = [("NEON", cfg!(target_arch = "aarch64").then_some(best))];
        let levels = vector_levels
            .into_iter()
            .chain([("plain", Some(Level::baseline()))]);
        levels
            .filter_map(|(name, level)| {
                Some(Self {
                    name,
                    level: level?,
                })
            })
            .collect()
    }

    /// A name such as `AVX2`.
    pub fn name(&self) -> &'static str {
        self.name
    }
}

/// Returns the minimum of `values`, or `u16::MAX` if it is empty.
#[inline(always)]
pub(crate) fn find_minimum<S: Simd>(simd: S, values: &[u16]) -> u16 {
    let Some(last) = values.last_chunk::<16>() else {
        return values.iter().copied().fold(u16::MAX, u16::min);
    };
    let mut min = u16x16::from_slice(simd, last);
    for chunk in values.as_chunks::<16>().0 {
        min = min.min(u16x16::from_slice(simd, chunk));
    }
    min.reduce_min()
}

/// Returns the high 16 bits of each product.
#[inline(always)]
pub(crate) fn multiply_high<const N: usize>(values: &[u16; N], factors: &[u16; N]) -> [u16; N] {
    // If the compiler hoists the widening of `factors` out of a loop, it no longer finds the one
    // instruction that does this.
    let (factors, mut products) = (std::hint::black_box(factors), [0; N]);
    for lane in 0..N {
        products[lane] = ((u32::from(values[lane]) * u32::from(factors[lane])) >> 16) as u16;
    }
    products
}

/// Rounds `value`, which must fit in a `u16`, into the low 16 bits of the result. Unlike `as u16`,
/// this vectorises.
#[inline(always)]
pub(crate) fn round_to_bits(value: f32) -> u32 {
    (value + (1 << 23) as f32).to_bits()
}

/// The base-2 logarithm of a positive number, within a few roundings. Unlike `f32::log2`, it vectorises.
#[inline(always)]
pub(crate) fn log2(value: f32) -> f32 {
    // value = 2^exponent × m with m near 1, and ln m = 2 atanh((m - 1) / (m + 1)).
    let bits = value.to_bits() as i32;
    let exponent = (bits - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = f32::from_bits((bits - (exponent << 23)) as u32);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    let series = 1.0 + square * (1.0 / 3.0 + square * (1.0 / 5.0 + square * (1.0 / 7.0)));
    exponent as f32 + ratio * series * (2.0 * std::f32::consts::LOG2_E)
}

/// Prefetches the first and last cell of `row` in the row-major matrix `cells`.
#[inline(always)]
pub(crate) fn prefetch_row<T>(cells: &[T], width: usize, row: u32) {
    let start = row as usize * width;
    prefetch_index(cells, start);
    prefetch_index(cells, start + width - 1);
}

/// The positions of the set bits, ascending.
#[inline(always)]
pub(crate) fn iter_set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(position)
    })
}
