//! Byte-sized lower bounds on the distances from the 64 queries of a tile to a block or a row.
//!
//! Each lane has its own scale, which maps its first threshold to 254. A sum starts at 254 minus
//! the scaled current threshold, so it saturates at 255 exactly when it exceeds that threshold.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x32, u8x64};

use super::offsets::{StageOffsets, TableOffsets};
use super::terms::FeatureTerms;
use crate::index::blocks::FEATURES_PER_STAGE;
use crate::index::features::codebook::{MAX_KEYS, N_CODES};
use crate::index::search_index::SearchIndex;
use crate::util::simd::{ByteVector, LANES, WordVector, iter_set_bits};

const MAX_SUM: u8 = u8::MAX - 1;

/// Blocks are scanned in this many bands of ascending bound, so that the thresholds fall early.
const N_BANDS: usize = 8;

/// If a block passes in more lanes than this, its first four features discard too few rows to be
/// worth a pass of their own.
const MAX_LANES_FOR_FIRST_PASS: u32 = 20;

/// A vector of terms for each key or region pair of one feature. The extra entry lets any 16-bit
/// offset be read without a bounds check.
#[derive(Clone)]
#[repr(align(64))]
struct ByteTable([[u8; LANES]; MAX_KEYS + 1]);

type StageTables = [ByteTable; FEATURES_PER_STAGE];

#[derive(Default)]
pub(super) struct TileBounds {
    /// Each lane's scale, in units of 1 / 65,536.
    scales: WordVector,
    /// The initial value of each lane's sum.
    initial_sums: ByteVector,
    /// For each stage, the minimum terms of each key. Past the last feature they are 0.
    of_key: Vec<StageTables>,
    /// For each stage, the minimum terms of each region pair.
    of_pair: Vec<StageTables>,
    bands: [Vec<u32>; N_BANDS],
}

impl TileBounds {
    /// Scales `terms`, which are in rank order, for `thresholds`.
    #[inline(always)]
    pub fn set_tables<S: Simd>(
        &mut self,
        simd: S,
        index: &SearchIndex,
        offsets: &TableOffsets,
        terms: &[FeatureTerms],
        thresholds: &WordVector,
    ) {
        self.scales.0 = (thresholds.0)
            .map(|threshold| ((u32::from(MAX_SUM) << 16) / u32::from(threshold.max(255))) as u16);
        for tables in [&mut self.of_key, &mut self.of_pair] {
            tables.resize_with(offsets.of_row.len(), create_stage_tables);
        }
        for (rank, &feature) in index.blocks.partition.ranked_features.iter().enumerate() {
            let codebook = &index.caches[feature].column.codebook;
            let of_key = &mut self.of_key.as_flattened_mut()[rank].0;
            let (mut nodes, mut code) = ([ByteVector([u8::MAX; LANES]); 2 * N_CODES], 0);
            for ((bytes, terms), &end) in of_key
                .iter_mut()
                .zip(&terms[rank].of_key)
                .zip(&codebook.key_ends)
            {
                let scaled = terms.multiply_high(&self.scales).narrow(simd);
                (*bytes, nodes[code]) =
                    (scaled.to_array(), nodes[code].load(simd).min(scaled).into());
                code += usize::from(end == codebook.ends[code]);
            }
            for (idx, node) in codebook.internal_nodes.iter().enumerate() {
                let [first, second] = node.children.map(usize::from);
                nodes[N_CODES + idx] = nodes[first].load(simd).min(nodes[second].load(simd)).into();
            }
            let of_pair = &mut self.of_pair.as_flattened_mut()[rank].0;
            for (bytes, pair) in of_pair.iter_mut().zip(&offsets.region_pairs[rank]) {
                let [first, second] =
                    pair.map(|region| usize::from(codebook.regions[usize::from(region)].node));
                *bytes = nodes[first]
                    .load(simd)
                    .min(nodes[second].load(simd))
                    .to_array();
            }
        }
    }

    /// Sets the current `thresholds`. No bound passes in a lane outside `active_lanes`.
    #[inline(always)]
    pub fn set_limits<S: Simd>(&mut self, simd: S, thresholds: &WordVector, active_lanes: u64) {
        let limits = thresholds.multiply_high(&self.scales).narrow(simd);
        let sums = u8x64::splat(simd, MAX_SUM).saturating_sub(limits);
        let is_active = mask8x64::from_bitmask(simd, active_lanes);
        self.initial_sums = is_active.select(sums, u8x64::splat(simd, u8::MAX)).into();
    }

    /// Fills `pending` with those of the `n_blocks` blocks that pass in some lane, nearest first.
    #[inline(always)]
    pub fn list_blocks<S: Simd>(
        &mut self,
        simd: S,
        offsets: &TableOffsets,
        n_blocks: usize,
        pending: &mut Vec<u32>,
    ) {
        for block in 0..n_blocks {
            let mut sums = self.initial_sums.load(simd);
            for (tables, offsets) in self.of_pair.iter().zip(offsets.get_block(block)) {
                sums = add_terms(simd, sums, tables, offsets);
            }
            let min = sums.reduce_min();
            if min < u8::MAX {
                self.bands[usize::from(min) * N_BANDS / 256].push(block as u32);
            }
        }
        pending.clear();
        self.bands.iter_mut().for_each(|band| pending.append(band));
    }

    /// Appends to `survivors` each of the `rows` of `block` that passes in one of `lanes`, with the
    /// lanes in which it does.
    #[inline(always)]
    pub fn scan_block<S: Simd>(
        &self,
        simd: S,
        offsets: &TableOffsets,
        (block, rows): (usize, Range<u32>),
        lanes: u64,
        survivors: &mut Vec<(u32, u64)>,
    ) {
        // The block's bounds stand in for the stages that a pass does not read.
        let (of_block, initial_sums) = (offsets.get_block(block), self.initial_sums.load(simd));
        let mut after_two_stages = initial_sums;
        for (tables, offsets) in self.of_pair[2..].iter().zip(&of_block[2..]) {
            after_two_stages = add_terms(simd, after_two_stages, tables, offsets);
        }
        let after_one_stage = add_terms(simd, after_two_stages, &self.of_pair[1], &of_block[1]);
        let block_sums = add_terms(simd, after_one_stage, &self.of_pair[0], &of_block[0]);
        let lanes = lanes & mask_unsaturated(simd, block_sums);
        if lanes == 0 {
            return;
        }

        // One bit for each row that may still pass. A list would need stores whose addresses depend
        // on the sums, and later loads would wait for those.
        let mut remaining = 0u64;
        let range = rows.start as usize..rows.end as usize;
        let (first, second) = (&offsets.of_row[0][range.clone()], &offsets.of_row[1][range]);
        let (first_tables, second_tables) = (&self.of_key[0], &self.of_key[1]);
        if lanes.count_ones() <= MAX_LANES_FOR_FIRST_PASS {
            for offsets in first.iter().rev() {
                let sums = add_terms(simd, after_one_stage, first_tables, offsets);
                remaining = 2 * remaining + u64::from(has_unsaturated_lane(simd, sums));
            }
            for idx in iter_set_bits(std::mem::take(&mut remaining)) {
                let sums = add_terms(simd, after_two_stages, first_tables, &first[idx]);
                let sums = add_terms(simd, sums, second_tables, &second[idx]);
                remaining |= u64::from(has_unsaturated_lane(simd, sums)) << idx;
            }
        } else {
            for (first, second) in first.iter().zip(second).rev() {
                let sums = add_terms(simd, after_two_stages, first_tables, first);
                let sums = add_terms(simd, sums, second_tables, second);
                remaining = 2 * remaining + u64::from(has_unsaturated_lane(simd, sums));
            }
        }
        for idx in iter_set_bits(remaining) {
            let (row, mut sums) = (rows.start + idx as u32, initial_sums);
            for (tables, of_row) in self.of_key.iter().zip(&offsets.of_row) {
                sums = add_terms(simd, sums, tables, &of_row[row as usize]);
            }
            let lanes = lanes & mask_unsaturated(simd, sums);
            if lanes != 0 {
                survivors.push((row, lanes));
            }
        }
    }
}

/// Not inlined, to keep the large array out of the caller's stack frame.
#[inline(never)]
fn create_stage_tables() -> StageTables {
    [const { ByteTable([[0; LANES]; MAX_KEYS + 1]) }; FEATURES_PER_STAGE]
}

#[inline(always)]
fn add_terms<S: Simd>(
    simd: S,
    mut sums: u8x64<S>,
    tables: &StageTables,
    offsets: &StageOffsets,
) -> u8x64<S> {
    for position in 0..FEATURES_PER_STAGE {
        let terms = &tables[position].0.as_flattened()[usize::from(offsets[position])..][..LANES];
        sums = sums.saturating_add(u8x64::from_slice(simd, terms));
    }
    sums
}

#[inline(always)]
fn mask_unsaturated<S: Simd>(simd: S, sums: u8x64<S>) -> u64 {
    !sums.simd_eq(u8x64::splat(simd, u8::MAX)).to_bitmask()
}

#[inline(always)]
fn has_unsaturated_lane<S: Simd>(simd: S, sums: u8x64<S>) -> bool {
    let (low, high) = sums.split();
    (low & high)
        .simd_eq(u8x32::splat(simd, u8::MAX))
        .any_false()
}
