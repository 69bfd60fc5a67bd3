//! Searches for a *tile* of up to 64 similar queries at once, with one query in each vector lane.
//!
//! A search for one query looks up bounds by code, and 64 codes bound thousands of class
//! distributions loosely. A tile instead has a vector of terms for each of up to 1,024 keys, so a
//! row's bound for 64 queries costs one load per feature, and is much tighter.
//!
//! 1. [`terms`] computes each key's minimum terms, in 16 bits.
//! 2. The rows around the queries' nearest blocks give each lane a first threshold.
//! 3. [`bounds`] scales the terms to bytes, and discards blocks and rows that no lane can use.
//! 4. [`refine`] adds the other rows to [`lane_candidates`], which lowers the thresholds.
//!
//! A threshold is an estimate. [`TileResult::covers`] checks it against the exact distances, and a
//! query that fails the check is searched alone.

mod bounds;
mod lane_candidates;
mod offsets;
mod refine;
mod terms;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use prefetch_index::prefetch_index;

use self::bounds::TileBounds;
use self::lane_candidates::LaneCandidates;
use self::offsets::TableOffsets;
use self::refine::RefineBuffers;
use self::terms::{FeatureTerms, StoredDistributions};
use crate::index::features::feature_column::QueryValue;
use crate::index::search_index::SearchIndex;
use crate::search::branch_and_bound::SearchLimits;
use crate::util::simd::{HALF_LANES, LANES, WordVector};

/// The maximum size of the query values' class distributions, in each thread.
const MAX_DISTRIBUTION_BYTES: usize = 64 << 20;

/// With more features, the rounding errors of byte sums make the bounds too loose.
const MAX_FEATURES: usize = 64;

/// Surviving rows are refined in batches. Small ones lower the thresholds early, and large ones
/// reuse the cache, so the size doubles from the minimum to the maximum.
const MIN_REFINE_BATCH: usize = 32;
const MAX_REFINE_BATCH: usize = 256;

/// How many blocks ahead the scan prefetches.
const PREFETCH_BLOCKS: usize = 4;

/// What tiles read besides the [`SearchIndex`]. Features are in rank order.
pub(crate) struct TileIndex {
    distributions: Vec<StoredDistributions>,
    offsets: TableOffsets,
    /// The distance that 1 in a 16-bit sum stands for.
    unit: f64,
}

/// The candidates of each query of a tile, and the buffers that later tiles of the same index reuse.
#[derive(Default)]
pub(crate) struct TileResult {
    terms: Vec<FeatureTerms>,
    bounds: TileBounds,
    lanes: Vec<LaneCandidates>,
    thresholds: WordVector,
    /// A bit for each lane that has a query whose search is not abandoned.
    active_lanes: u64,
    /// For each block, the lanes that have not seen its rows.
    unseen_lanes: Vec<u64>,
    /// The rows to refine, each with its lanes.
    survivors: Vec<(u32, u64)>,
    refine_buffers: RefineBuffers,
    unit: f64,
}

impl TileIndex {
    /// Whether tiles can search `index`, and are faster than single searches.
    pub fn supports(index: &SearchIndex, n_classes: usize) -> bool {
        let columns = || index.caches.iter().map(|cache| &cache.column);
        let bytes_per_class: usize = columns()
            .map(StoredDistributions::count_bytes_per_class)
            .sum();
        columns().all(|column| !column.metric.compares_numbers() && !column.metric.compares_strings())
            && columns().any(|column| column.metric.compares_distributions())
            && !index.takes_square_root
            && index.caches.len() <= MAX_FEATURES
            && n_classes <= (MAX_DISTRIBUTION_BYTES / bytes_per_class).min(1 << u16::BITS)
            // A unit must be far above the tolerance within which distances compare equal.
            && sum_weights(index) > 1e-6
    }

    pub fn new(index: &SearchIndex) -> Self {
        // Under MVDM, no sum then reaches `u16::MAX`.
        let unit = sum_weights(index) / f64::from(u16::MAX - 2 * MAX_FEATURES as u16);
        let columns = index
            .blocks
            .partition
            .ranked_features
            .iter()
            .map(|&feature| &index.caches[feature].column);
        Self {
            distributions: columns
                .map(|column| StoredDistributions::new(column, unit))
                .collect(),
            offsets: TableOffsets::new(index),
            unit,
        }
    }

    /// Fills `result` with candidates for the `limits.k` nearest distances of each of 1 to 64
    /// `queries`.
    pub fn search(
        &self,
        level: Level,
        index: &SearchIndex,
        queries: &[&[QueryValue<'_>]],
        limits: SearchLimits,
        result: &mut TileResult,
    ) {
        self.start_tile(level, index, queries, limits.k, result);
        self.seed_thresholds(level, index, queries, limits, result);
        if result.active_lanes == 0 {
            return;
        }
        let mut pending = Vec::new();
        dispatch!(level, simd => {
            result.bounds.set_tables(simd, index, &self.offsets, &result.terms, &result.thresholds);
            result.bounds.set_limits(simd, &result.thresholds, result.active_lanes);
            result.bounds.list_blocks(simd, &self.offsets, index.blocks.len(), &mut pending);
        });
        let (mut pending, mut batch_size) = (&pending[..], MIN_REFINE_BATCH);
        while !pending.is_empty() {
            dispatch!(level, simd => self.scan_blocks(simd, index, &mut pending, batch_size, result));
            batch_size = MAX_REFINE_BATCH.min(2 * batch_size);

            self.refine(level, index, limits, result);
        }
    }

    /// Refines the rows around each query, because scaling the terms to bytes needs thresholds.
    /// Abandons the lanes that find fewer than `limits.k` distances there.
    fn seed_thresholds(
        &self,
        level: Level,
        index: &SearchIndex,
        queries: &[&[QueryValue<'_>]],
        limits: SearchLimits,
        result: &mut TileResult,
    ) {
        let blocks = &index.blocks;
        let nearest_blocks =
            Vec::from_iter(queries.iter().map(|query| index.find_nearest_block(query)));
        for radius in 0..=(2 + limits.k / 8).min(blocks.len()) {
            for (lane, &nearest) in nearest_blocks.iter().enumerate() {
                if radius > limits.k / 16 && result.thresholds.0[lane] < u16::MAX {
                    continue;
                }
                let half = u64::from(u32::MAX) << (lane / HALF_LANES * HALF_LANES);
                for block in [nearest.wrapping_sub(radius), nearest + radius] {
                    if let Some(unseen) = result
                        .unseen_lanes
                        .get_mut(block)
                        .filter(|unseen| **unseen & half != 0)
                    {
                        *unseen &= !half;
                        result
                            .survivors
                            .extend(blocks.rows(block).map(|row| (row, half)));
                        self.refine(level, index, limits, result);
                    }
                }
            }
        }
        for lane in 0..LANES {
            result.active_lanes &= !(u64::from(result.thresholds.0[lane] == u16::MAX) << lane);
        }
    }

    /// Computes the terms, and resets the candidates.
    fn start_tile(
        &self,
        level: Level,
        index: &SearchIndex,
        queries: &[&[QueryValue<'_>]],
        k: usize,
        result: &mut TileResult,
    ) {
        result
            .terms
            .resize_with(index.caches.len(), FeatureTerms::default);
        let mut errors = [0.0; LANES];
        for (rank, &feature) in index.blocks.partition.ranked_features.iter().enumerate() {
            let groups = Vec::from_iter(queries.iter().map(|query| query[feature].group));
            let stored = &self.distributions[rank];
            result.terms[rank].set(level, &index.caches[feature].column, stored, &groups);
            for (error, &group) in errors.iter_mut().zip(&groups) {
                *error += stored.bound_error(group);
            }
        }
        result.lanes.resize_with(LANES, LaneCandidates::default);
        for (lane, error) in result.lanes.iter_mut().zip(errors) {
            lane.reset(k, error, index.caches.len());
        }
        result.thresholds = WordVector([u16::MAX; LANES]);
        result.active_lanes = u64::MAX >> (LANES - queries.len());
        result.unseen_lanes.clear();
        result.unseen_lanes.resize(index.blocks.len(), u64::MAX);
        result.unit = self.unit;
    }

    /// Removes blocks from the front of `pending` and scans them, until `batch_size` rows survive.
    #[inline(always)]
    fn scan_blocks<S: Simd>(
        &self,
        simd: S,
        index: &SearchIndex,
        pending: &mut &[u32],
        batch_size: usize,
        result: &mut TileResult,
    ) {
        let (blocks, offsets) = (&index.blocks, &self.offsets);
        result
            .bounds
            .set_limits(simd, &result.thresholds, result.active_lanes);
        while result.survivors.len() < batch_size
            && let Some(&block) = pending.split_off_first()
        {
            if let Some(&later) = pending.get(PREFETCH_BLOCKS) {
                prefetch_index(offsets.get_block(later as usize), 0);
                let rows = blocks.rows(later as usize);
                for of_row in &offsets.of_row[..2] {
                    // Eight rows fill a cache line.
                    (0..8).for_each(|line| {
                        prefetch_index(of_row, rows.end.min(rows.start + 8 * line) as usize)
                    });
                }
            }
            let block = block as usize;
            result.bounds.scan_block(
                simd,
                offsets,
                (block, blocks.rows(block)),
                result.unseen_lanes[block],
                &mut result.survivors,
            );
        }
    }
}

impl TileResult {
    /// Yields the candidate rows of `lane`, or returns `None` if its search was abandoned.
    pub fn list_rows(&self, lane: usize) -> Option<impl Iterator<Item = u32>> {
        (self.active_lanes >> lane & 1 == 1).then(|| self.lanes[lane].rows())
    }

    /// Whether the candidates of `lane` include every row within the exact `distance`.
    pub fn covers(&self, lane: usize, distance: f64) -> bool {
        self.lanes[lane].covers(distance / self.unit)
    }
}

fn sum_weights(index: &SearchIndex) -> f64 {
    index.caches.iter().map(|cache| cache.column.weight).sum()
}
