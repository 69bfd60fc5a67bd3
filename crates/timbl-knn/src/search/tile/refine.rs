//! Computes the 16-bit sums of the rows that passed the byte bounds, and adds them to the candidates.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u16x32};

use super::{TileIndex, TileResult};
use crate::index::search_index::SearchIndex;
use crate::search::branch_and_bound::SearchLimits;
use crate::util::simd::{HALF_LANES, iter_set_bits};

/// How many rows ahead a pass prefetches.
const PREFETCH_ITEMS: usize = 4;

#[derive(Default)]
pub(super) struct RefineBuffers {
    items: Vec<Item>,
    sums: Vec<HalfVector>,
    /// For each feature, the items whose key has several groups.
    shared: Vec<Vec<SharedKey>>,
}

/// A row with one half of the lanes.
struct Item {
    row: u32,
    half: usize,
    /// The lanes of that half in which the row may be a candidate.
    lanes: u64,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct HalfVector([u16; HALF_LANES]);

#[derive(Clone, Copy)]
struct SharedKey {
    item: u32,
    key: u32,
    group: u32,
}

impl TileIndex {
    /// Drains the survivors into the candidates of their lanes.
    pub(super) fn refine(
        &self,
        level: Level,
        index: &SearchIndex,
        limits: SearchLimits,
        result: &mut TileResult,
    ) {
        dispatch!(level, simd => {
            self.sum_key_minima(simd, index, result);
            self.add_group_terms(simd, result);
        });
        let RefineBuffers { items, sums, .. } = &mut result.refine_buffers;
        for (item, sums) in items.drain(..).zip(sums.drain(..)) {
            for position in iter_set_bits(item.lanes) {
                let lane = HALF_LANES * item.half + position;
                if sums.0[position] <= result.thresholds.0[lane] {
                    let candidates = &mut result.lanes[lane];
                    candidates.insert(sums.0[position], item.row);
                    result.thresholds.0[lane] = candidates.threshold();
                    result.active_lanes &=
                        !(u64::from(candidates.n_inserted() > limits.max_candidates) << lane);
                }
            }
        }
    }

    /// Starts each sum with the minima of the row's keys, which are its terms unless groups share
    /// the key.
    #[inline(always)]
    fn sum_key_minima<S: Simd>(&self, simd: S, index: &SearchIndex, result: &mut TileResult) {
        let RefineBuffers {
            items,
            sums: all_sums,
            shared,
        } = &mut result.refine_buffers;
        shared.resize_with(self.distributions.len(), Vec::new);
        for (idx, &(row, lanes)) in result.survivors.iter().enumerate() {
            if let Some(&(later, lanes)) = result.survivors.get(idx + PREFETCH_ITEMS) {
                index.value_groups.prefetch(later);
                for (rank, terms) in result.terms.iter().enumerate() {
                    terms.prefetch_key(
                        self.offsets.get_key(later, rank),
                        lanes.trailing_zeros() as usize,
                    );
                }
            }
            if let Some(&(later, _)) = result.survivors.get(idx + 3 * PREFETCH_ITEMS) {
                self.offsets.prefetch_row(later);
            }
            for half in 0..2 {
                let lanes =
                    (lanes & result.active_lanes) >> (HALF_LANES * half) & u64::from(u32::MAX);
                if lanes == 0 {
                    continue;
                }
                let (mut sums, mut shared_ranks) = (u16x32::splat(simd, 0), 0u64);
                for (rank, (terms, stored)) in
                    result.terms.iter().zip(&self.distributions).enumerate()
                {
                    let key = self.offsets.get_key(row, rank);
                    sums = sums.saturating_add(terms.of_key[key].load_half(simd, half));
                    shared_ranks |= u64::from(stored.is_shared_key[key]) << rank;
                }
                let lanes = lanes
                    & sums
                        .simd_le(result.thresholds.load_half(simd, half))
                        .to_bitmask();
                if lanes == 0 {
                    continue;
                }
                for rank in iter_set_bits(shared_ranks) {
                    let feature = index.blocks.partition.ranked_features[rank];
                    shared[rank].push(SharedKey {
                        item: items.len() as u32,
                        key: self.offsets.get_key(row, rank) as u32,
                        group: index.value_groups.column_reader(feature)(row),
                    });
                }
                items.push(Item { row, half, lanes });
                all_sums.push(HalfVector(sums.to_array()));
            }
        }
        result.survivors.clear();
    }

    /// Replaces the minimum of each shared key by the term of the row's group. It takes one feature
    /// at a time, because the query distributions of all would not fit in the cache.
    #[inline(always)]
    fn add_group_terms<S: Simd>(&self, simd: S, result: &mut TileResult) {
        let RefineBuffers {
            items,
            sums: all_sums,
            shared,
        } = &mut result.refine_buffers;
        for ((shared, terms), stored) in shared
            .iter_mut()
            .zip(&result.terms)
            .zip(&self.distributions)
        {
            shared.retain(|entry| items[entry.item as usize].lanes != 0);
            shared.iter().for_each(|entry| stored.prefetch(entry.group));
            for (idx, entry) in shared.iter().enumerate() {
                if let Some(later) = shared.get(idx + PREFETCH_ITEMS) {
                    terms.prefetch_classes(stored, later.group, items[later.item as usize].half);
                }
                let (item, sums) = (
                    &mut items[entry.item as usize],
                    &mut all_sums[entry.item as usize].0,
                );
                let min = terms.of_key[entry.key as usize].load_half(simd, item.half);
                let excess = terms
                    .compute_terms(simd, stored, entry.group, item.half)
                    .saturating_sub(min);
                let updated = u16x32::from_slice(simd, sums).saturating_add(excess);
                item.lanes &= updated
                    .simd_le(result.thresholds.load_half(simd, item.half))
                    .to_bitmask();
                *sums = updated.to_array();
            }
            shared.clear();
        }
    }
}
