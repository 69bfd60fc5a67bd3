//! Lower bounds on the distance to 64 blocks, or to the 64 rows of a block, at a time.
//!
//! A bound is a sum of one byte per feature, each rounded down and looked up by a shuffle. A
//! block's rows are scanned stage by stage, with the block's bound substituted for the later
//! stages, so most blocks are discarded after a few features.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64, u16x32};
use prefetch_index::prefetch_index;
use smallvec::SmallVec;

use crate::index::blocks::{Blocks, FEATURES_PER_STAGE};
use crate::index::features::distance_table::DistanceTable;
use crate::index::search_index::SearchIndex;
use crate::util::simd::{ByteVector, LANES, ShuffleTable, iter_set_bits};

/// The maximum number of blocks that are scanned together, so that their cache misses overlap.
pub(crate) const BLOCKS_PER_BATCH: usize = 64;

/// The byte value that the pruning threshold is scaled to. Sums saturate at 255, which must exceed
/// it.
const SCALED_THRESHOLD: f32 = 254.0;

/// The row bounds are rescaled when the scaled threshold falls below this value.
const RESCALE_BELOW: f32 = 215.0;

/// Blocks are visited in *bands* of ascending bound, so that the threshold falls early. A band's
/// width is `threshold / BAND_DIVISOR`, or half of all previous bands if that is larger.
const BAND_DIVISOR: u8 = 20;

/// With more features, rounding errors accumulate, so rows are also bounded by 16-bit sums.
const MAX_FEATURES_FOR_BYTE_SUMS: usize = 24;

/// In the 16-bit sums, the threshold is scaled to this value times the number of features.
const FINE_UNITS_PER_FEATURE: usize = 32;

/// The lower bounds for one query. Later queries to the same index reuse the buffers.
#[derive(Default)]
pub(crate) struct LowerBoundFilter {
    /// The factor from a distance to a block bound.
    block_scale: f32,
    codes: QuantisedBounds,
    fine_codes: QuantisedBounds,
    /// For each stage, each block's bound over the features of that and all later stages. One extra
    /// entry holds zeros.
    block_bounds: Vec<Vec<[u8; LANES]>>,
    /// The *superblocks* (runs of 64 blocks) that are not pruned. `block_bounds` is valid only for
    /// these.
    superblocks: Vec<usize>,
    /// A bit for each block.
    unvisited: Vec<u64>,
    /// All blocks whose bound is at most this value have been visited.
    band: Option<u8>,
    /// The partial row sums of each block in a batch.
    sums: Vec<ByteVector>,
}

/// The minimum term of each code times `scale`, for each feature in rank order.
#[derive(Default)]
struct QuantisedBounds {
    scale: f32,
    stages: Vec<[ShuffleTable; FEATURES_PER_STAGE]>,
}

impl LowerBoundFilter {
    /// Starts a query, with no block visited.
    pub fn reset(&mut self, n_blocks: usize) {
        let superblock = |first| u64::MAX >> LANES.saturating_sub(n_blocks - first);
        self.unvisited.clear();
        self.unvisited
            .extend((0..n_blocks).step_by(LANES).map(superblock));
        (self.band, self.codes.scale) = (None, 0.0);
    }

    pub fn mark_visited(&mut self, block: usize) {
        self.unvisited[block / LANES] &= !(1 << (block % LANES));
    }

    /// Computes every block's bound, scaled for thresholds up to `threshold`. No row's distance
    /// exceeds `max_distance`.
    #[inline(always)]
    pub fn compute_block_bounds<S: Simd>(
        &mut self,
        simd: S,
        index: &SearchIndex,
        tables: &[&DistanceTable],
        threshold: f32,
        max_distance: f32,
    ) {
        let blocks = &index.blocks;
        let (width, span) = (
            tables.len(),
            threshold.min(max_distance.clamp(f32::EPSILON, f32::MAX)),
        );
        self.block_scale = SCALED_THRESHOLD / span;
        let limit = (threshold * self.block_scale) as u8;
        if width > MAX_FEATURES_FOR_BYTE_SUMS {
            let fine_threshold = (FINE_UNITS_PER_FEATURE * width).min(usize::from(u16::MAX / 2));
            self.fine_codes
                .set(simd, blocks, tables, fine_threshold as f32 / span);
        }
        let n_stages = blocks.summaries.len();
        self.block_bounds.resize_with(n_stages + 1, || {
            vec![[0; LANES]; blocks.len().div_ceil(LANES)]
        });
        self.superblocks.clear();
        self.superblocks.extend(0..self.unvisited.len());
        // Start with the features that vary least within blocks: they prune most, often whole
        // superblocks.
        for stage in (0..n_stages).rev() {
            let (current, later) = self.block_bounds.split_at_mut(stage + 1);
            let (mut regions, mut bitmaps) = (
                SmallVec::<_, FEATURES_PER_STAGE>::new(),
                [(&[][..], 0); FEATURES_PER_STAGE],
            );
            let features = blocks.partition.ranked_features[stage * FEATURES_PER_STAGE..].iter();
            for (position, &feature) in features.take(FEATURES_PER_STAGE).enumerate() {
                let table = tables[feature];
                match &index.presence[feature] {
                    Some(presence) => {
                        bitmaps[position] = (
                            presence.get(table.group),
                            (table.mismatch_bound * self.block_scale) as u8,
                        )
                    }
                    None => regions.push((
                        position,
                        ShuffleTable::new(simd, &table.region_bounds, self.block_scale),
                    )),
                }
            }
            let has_bitmaps = bitmaps.iter().any(|&(_, term)| term > 0);
            let mut n_remaining = 0;
            for idx in 0..self.superblocks.len() {
                let superblock = self.superblocks[idx];
                let mut sum = u8x64::from_slice(simd, &later[0][superblock]);
                for (position, bounds) in &regions {
                    let [first, second] = &blocks.summaries[stage][superblock][*position];
                    sum = sum.saturating_add(
                        bounds
                            .look_up(simd, first)
                            .min(bounds.look_up(simd, second)),
                    );
                }
                if has_bitmaps {
                    for &(bitmap, term) in &bitmaps {
                        let is_absent =
                            mask8x64::from_bitmask(simd, !bitmap.get(superblock).unwrap_or(&0));
                        sum =
                            sum.saturating_add(is_absent.to_vector().bitcast::<u8x64<S>>() & term);
                    }
                }
                sum.store_slice(&mut current[stage][superblock]);
                self.superblocks[n_remaining] = superblock;
                n_remaining += usize::from(mask_at_most(simd, sum, limit) != 0);
            }
            self.superblocks.truncate(n_remaining);
        }
    }

    /// Fills `pending` with the next band of blocks. Returns false if no band within `threshold`
    /// remains.
    #[inline(always)]
    pub fn take_next_band<S: Simd>(
        &mut self,
        simd: S,
        threshold: f32,
        pending: &mut Vec<u32>,
    ) -> bool {
        let limit = (threshold * self.block_scale) as u8;
        if self.band >= Some(limit) {
            return false;
        }
        let band = self.band.unwrap_or(0);
        let band = band
            .saturating_add((limit / BAND_DIVISOR + 1).max(band / 2))
            .min(limit);
        self.band = Some(band);
        pending.clear();
        for &superblock in &self.superblocks {
            let bounds = u8x64::from_slice(simd, &self.block_bounds[0][superblock]);
            let mask = mask_at_most(simd, bounds, band) & self.unvisited[superblock];
            self.unvisited[superblock] ^= mask;
            for lane in iter_set_bits(mask) {
                pending.push((superblock * LANES + lane) as u32);
            }
        }
        true
    }

    /// Calls `emit_row` for each row of the blocks in `batch` whose bound is within `threshold`.
    #[inline(always)]
    pub fn scan_blocks<S: Simd>(
        &mut self,
        simd: S,
        blocks: &Blocks,
        tables: &[&DistanceTable],
        batch: &[u32],
        threshold: f32,
        mut emit_row: impl FnMut(u32),
    ) {
        if self.codes.scale == 0.0 || threshold * self.codes.scale < RESCALE_BELOW {
            self.codes.set(
                simd,
                blocks,
                tables,
                (SCALED_THRESHOLD / threshold).max(self.block_scale),
            );
        }
        let limit = (threshold * self.codes.scale) as u8;
        // Converts the block scale to the row scale, in units of 1/256. If `limit` saturates, every
        // row must pass.
        let ratio = self.codes.scale / self.block_scale * 256.0;
        let ratio = u32::from(if limit < u8::MAX { ratio as u16 } else { 0 });
        self.sums.resize(BLOCKS_PER_BATCH, ByteVector::ZERO);
        let sums = &mut self.sums[..];
        // One bit for each block that may still have a row within `threshold`.
        let mut active = u64::MAX >> (BLOCKS_PER_BATCH - batch.len());
        let stages = self
            .codes
            .stages
            .iter()
            .zip(&blocks.codes)
            .zip(&self.block_bounds[1..]);
        for (stage, ((bounds, codes), later)) in stages.enumerate() {
            let (codes, later) = (&codes[..], later.as_flattened());
            for batch_idx in iter_set_bits(active) {
                for plane in 0..FEATURES_PER_STAGE {
                    prefetch_index(codes[batch[batch_idx] as usize].as_slice(), plane);
                }
            }
            for batch_idx in iter_set_bits(active) {
                let block = batch[batch_idx] as usize;
                let mut sum = if stage == 0 {
                    u8x64::splat(simd, 0)
                } else {
                    sums[batch_idx].load(simd)
                };
                for (bounds, plane) in bounds.iter().zip(&codes[block]) {
                    sum = sum.saturating_add(bounds.look_up(simd, plane));
                }
                sum.store_slice(&mut sums[batch_idx].0);
                let remaining_limit =
                    u32::from(limit).saturating_sub(u32::from(later[block]) * ratio / 256);
                let is_active = sum
                    .simd_le(u8x64::splat(simd, remaining_limit as u8))
                    .any_true();
                active ^= u64::from(!is_active) << batch_idx;
            }
        }
        for batch_idx in iter_set_bits(active) {
            let (block, sum) = (batch[batch_idx], &self.sums[batch_idx]);
            let rows = blocks.rows(block as usize);
            let mut mask =
                mask_at_most(simd, sum.load(simd), limit) & u64::MAX >> (LANES - rows.len());
            if tables.len() > MAX_FEATURES_FOR_BYTE_SUMS {
                mask &= self.scan_block_16_bit(simd, blocks, block, threshold);
            }
            for lane in iter_set_bits(mask) {
                emit_row(rows.start + lane as u32);
            }
        }
    }

    #[inline(always)]
    fn scan_block_16_bit<S: Simd>(
        &self,
        simd: S,
        blocks: &Blocks,
        block: u32,
        threshold: f32,
    ) -> u64 {
        let (mut low, mut high) = (u16x32::splat(simd, 0), u16x32::splat(simd, 0));
        for (bounds, codes) in self.fine_codes.stages.iter().zip(&blocks.codes) {
            for (bounds, plane) in bounds.iter().zip(&codes[block as usize]) {
                let terms = simd.widen_u8x64(bounds.look_up(simd, plane));
                (low, high) = (low.saturating_add(terms.0), high.saturating_add(terms.1));
            }
        }
        let limit = u16x32::splat(simd, (threshold * self.fine_codes.scale) as u16);
        low.simd_le(limit).to_bitmask() | high.simd_le(limit).to_bitmask() << 32
    }
}

impl QuantisedBounds {
    #[inline(always)]
    fn set<S: Simd>(&mut self, simd: S, blocks: &Blocks, tables: &[&DistanceTable], scale: f32) {
        self.scale = scale;
        self.stages
            .resize(blocks.codes.len(), [ShuffleTable::ZERO; FEATURES_PER_STAGE]);
        for (bounds, &feature) in self
            .stages
            .as_flattened_mut()
            .iter_mut()
            .zip(&blocks.partition.ranked_features)
        {
            *bounds = ShuffleTable::new(simd, &tables[feature].code_bounds, scale);
        }
    }
}

#[inline(always)]
fn mask_at_most<S: Simd>(simd: S, bytes: u8x64<S>, limit: u8) -> u64 {
    bytes.simd_le(u8x64::splat(simd, limit)).to_bitmask()
}
