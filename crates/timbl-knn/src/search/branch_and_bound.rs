//! Finds the rows that may lie within the k nearest distances of a query.
//!
//! Three filters, each more precise than the previous one, discard only rows that are provably too
//! far:
//!
//! 1. a lower bound for 64 *blocks* at a time, from their summaries;
//! 2. a lower bound for the 64 *rows* of a block, from their codes;
//! 3. a row's distance in `f32`.

use fearless_simd::Simd;
use smallvec::SmallVec;

use crate::index::features::distance_table::DistanceTable;
use crate::index::query::Query;
use crate::index::row_store::RowStore;
use crate::index::search_index::SearchIndex;
use crate::search::candidates::CandidateSet;
use crate::search::evaluator::DistanceEvaluator;
use crate::search::lower_bounds::{BLOCKS_PER_BATCH, LowerBoundFilter};
use crate::util::simd::LANES;

/// Within a band, surviving rows are refined in batches of at least this size, so that their cache
/// misses overlap.
const MIN_REFINE_BATCH: usize = 48;

/// The stopping conditions of a search.
#[derive(Clone, Copy)]
pub(crate) struct SearchLimits {
    /// The number of distances.
    pub k: usize,
    /// `search` returns `false` once the candidate count exceeds `max_candidates`.
    pub max_candidates: usize,
}

/// One thread's buffers.
#[derive(Default)]
pub(crate) struct Scratch {
    tables: Vec<DistanceTable>,
    differences: Vec<f32>,
    filter: LowerBoundFilter,
    pending_blocks: Vec<u32>,
    survivors: Vec<u32>,
    pub candidates: CandidateSet,
}

impl SearchIndex {
    /// Appends `(exact distance, stored row)` to `neighbours` for a superset of the rows within the
    /// `limits.k` nearest distances. Returns false if `limits.max_candidates` was exceeded.
    #[inline(always)]
    pub fn search<S: Simd>(
        &self,
        simd: S,
        store: &RowStore,
        query: &Query<'_>,
        limits: SearchLimits,
        scratch: &mut Scratch,
        neighbours: &mut Vec<(f64, u32)>,
    ) -> bool {
        let Scratch {
            tables: scratch_tables,
            differences,
            filter,
            pending_blocks,
            survivors,
            candidates,
        } = scratch;
        // Prefetch the rows of the nearest block while the distance tables are computed.
        let (blocks, nearest_block) = (&self.blocks, self.find_nearest_block(query.values));
        blocks
            .rows(nearest_block)
            .for_each(|row| self.value_groups.prefetch(row));
        scratch_tables.resize_with(self.caches.len(), DistanceTable::default);
        let mut tables = SmallVec::new();
        for ((cache, query_value), table) in
            self.caches.iter().zip(query.values).zip(scratch_tables)
        {
            if tables.len() < query.scope.n_matched_features() {
                table.set_matched(&cache.column, query_value);
                tables.push(&*table);
            } else {
                tables.push(cache.get_table(simd, query_value, table, differences));
            }
        }
        let evaluator = DistanceEvaluator::new(self, store, query, tables);
        evaluator.reset_candidates(limits.k, candidates);
        if query.scope.collect_if_small(store, survivors) {
            evaluator.refine(survivors, candidates);
        } else {
            // Quantising bounds to bytes needs an initial threshold, so start with the rows around
            // `nearest_block`.
            let mut n_seen = 0;
            filter.reset(blocks.len());
            for block in (nearest_block..blocks.len()).chain((0..nearest_block).rev()) {
                filter.mark_visited(block);
                survivors.extend(blocks.rows(block));
                n_seen += evaluator.refine(survivors, candidates);
                let rows_per_distance = if candidates.threshold().is_finite() {
                    2
                } else {
                    LANES
                };
                if n_seen.saturating_sub(8) / rows_per_distance >= limits.k {
                    break;
                }
            }

            survivors.extend(blocks.row_count()..store.len() as u32);
            evaluator.refine(survivors, candidates);

            filter.compute_block_bounds(
                simd,
                self,
                evaluator.tables(),
                evaluator.pruning_threshold(candidates),
                evaluator.max_magnitude(),
            );
            while filter.take_next_band(
                simd,
                evaluator.pruning_threshold(candidates),
                pending_blocks,
            ) {
                for batch in pending_blocks.chunks(BLOCKS_PER_BATCH) {
                    filter.scan_blocks(
                        simd,
                        blocks,
                        evaluator.tables(),
                        batch,
                        evaluator.pruning_threshold(candidates),
                        |row| {
                            self.value_groups.prefetch(row);
                            survivors.push(row);
                        },
                    );
                    if survivors.len() >= MIN_REFINE_BATCH {
                        evaluator.refine(survivors, candidates);
                    }
                    if candidates.n_inserted() > limits.max_candidates {
                        return false;
                    }
                }
                evaluator.refine(survivors, candidates);
            }
        }
        evaluator.prefetch_exact(candidates.rows().map(|(_, row)| row));
        neighbours.extend(
            candidates
                .rows()
                .map(|(_, row)| (evaluator.compute_exact_distance(row), row)),
        );
        true
    }
}
