//! The stored rows with their search backend. Finds the exact shells of neighbours of a query.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::dispatch;
use instances::{Schema, Symbol};
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::index::features::feature_column::{FeatureColumn, QueryValue};
use crate::index::features::grouping::{Grouping, GroupingRules};
use crate::index::partition::Partition;
use crate::index::query::{Query, Scope};
use crate::index::row_store::{DistinctRows, RowStore};
use crate::index::search_index::SearchIndex;
use crate::search::branch_and_bound::{Scratch, SearchLimits};
use crate::search::dot_product::DotProductSearch;
use crate::search::overlap_counting::{MatchPatterns, Postings};
use crate::search::tile::{TileIndex, TileResult};
use crate::statistics::class_counts::TrainingClasses;
use crate::statistics::features::TrainingStatistics;
use crate::vote::{ShellCounts, Tally};
use crate::{Detail, Distance, EPSILON, Error, Metric, Options, SimdLevel, Training};

/// Overlap counting is faster than branch and bound once more than 1 / `CANDIDATE_LIMIT_DIVISOR` of
/// the stored rows are candidates.
const CANDIDATE_LIMIT_DIVISOR: usize = 64;

/// A tile costs the same for any number of queries, and about as much as this many single searches.
const MIN_QUERIES_FOR_TILES: usize = 40;

/// Building a [`TileIndex`] costs about as much as tiles save on one query for each this many rows.
const ROWS_PER_TILE_QUERY: usize = 256;

pub(crate) struct InstanceBase {
    pub store: RowStore,
    backend: SearchBackend,
    n_features: usize,
    n_classes: usize,
    /// `Some` if overlap counting applies to these metrics. Initialised on first use.
    postings: Option<OnceLock<Postings>>,
    /// `Some` if tiles can search these metrics. Initialised on first use.
    tile_index: Option<OnceLock<TileIndex>>,
    /// The number of queries in all batches so far.
    n_batch_queries: AtomicUsize,
}

enum SearchBackend {
    BranchAndBound(Box<SearchIndex>),
    DotProduct(DotProductSearch),
}

/// The result of a search, and the buffers that later searches reuse.
#[derive(Default)]
pub(crate) struct SearchResult {
    /// Nearest first. There is at least one.
    pub shells: Vec<ShellCounts>,
    /// The `(distance, stored row)` pairs of the shells.
    pub neighbours: Vec<(f64, u32)>,
    /// The stored rows at distance 0, a superset of the exact matches.
    pub zero_distance_rows: Vec<u32>,
    tally: Tally,
    scratch: Scratch,
}

impl InstanceBase {
    /// Clusters the values and the rows, and indexes them. See [`GroupingRules`] for
    /// `merges_equal_distributions`.
    pub fn new(
        training: &Training,
        stats: &TrainingStatistics,
        options: &Options,
        schema: &Schema,
        merges_equal_distributions: bool,
    ) -> Result<Self, Error> {
        const IS_CONSISTENT: &str = "the parts of an index that were just computed fit each other";
        let Distance {
            metric: global,
            min_frequency,
            ..
        } = options.settings.distance;
        let features = Vec::from_iter(
            stats
                .features
                .iter()
                .map(|feature_stats| feature_stats.feature),
        );
        let distinct = DistinctRows::new(training, &features);
        if global.compares_rows() {
            let of_row = distinct.number_rows(&Vec::from_iter(0..distinct.first_rows.len() as u32));
            return Ok(Self {
                store: RowStore::new(training, &stats.classes, of_row).expect(IS_CONSISTENT),
                backend: SearchBackend::DotProduct(DotProductSearch::new(
                    global,
                    &stats.features,
                    &distinct.first_rows,
                )),
                n_features: features.len(),
                n_classes: stats.classes.len(),
                postings: None,
                tile_index: None,
                n_batch_queries: AtomicUsize::new(0),
            });
        }
        let rules = GroupingRules {
            min_frequency,
            merges_equal_distributions,
        };
        let columns = stats.features.par_iter().map(|feature_stats| {
            let strings = feature_stats.read_strings(schema)?;
            let grouping = Grouping::new(feature_stats, &strings, &stats.classes, rules);
            Ok(FeatureColumn::new(
                feature_stats,
                &strings,
                &stats.classes,
                min_frequency,
                grouping,
            )
            .expect(IS_CONSISTENT))
        });
        let columns: Vec<FeatureColumn> = columns.collect::<Result<_, Error>>()?;
        let mut codes = Vec::with_capacity(distinct.first_rows.len() * columns.len());
        for &row in &distinct.first_rows {
            let row = training.instances.rows().row(row as usize);
            codes.extend(
                columns
                    .iter()
                    .map(|column| column.code(column.find_group(row[column.feature]))),
            );
        }
        let (partition, order) = Partition::new(&columns, codes);
        let of_row = distinct.number_rows(&order);
        Ok(
            Self::from_parts(training, &stats.classes, global, columns, partition, of_row)
                .expect(IS_CONSISTENT),
        )
    }

    /// Indexes rows that are already clustered. `of_row` has the stored row of each training row.
    /// Returns `None` if the parts do not fit each other.
    pub fn from_parts(
        training: &Training,
        classes: &TrainingClasses,
        global: Metric,
        columns: Vec<FeatureColumn>,
        partition: Partition,
        of_row: Vec<u32>,
    ) -> Option<Self> {
        let store = RowStore::new(training, classes, of_row)
            .filter(|store| partition.is_valid(store.len(), columns.len()))?;
        let is_overlap = columns
            .iter()
            .all(|column| column.metric == Metric::Overlap)
            && global != Metric::Euclidean;
        let index = SearchIndex::new(
            columns,
            training.instances.rows(),
            &store,
            partition,
            global,
        )?;
        let is_unweighted = training.exemplar_weights.is_none();
        Some(Self {
            store,
            n_features: index.caches.len(),
            n_classes: classes.len(),
            postings: (is_unweighted && is_overlap).then(OnceLock::new),
            tile_index: (is_unweighted && TileIndex::supports(&index, classes.len()))
                .then(OnceLock::new),
            n_batch_queries: AtomicUsize::new(0),
            backend: SearchBackend::BranchAndBound(Box::new(index)),
        })
    }

    /// Returns `None` for the cosine and the dot product, which need no index.
    pub fn get_index(&self) -> Option<&SearchIndex> {
        match &self.backend {
            SearchBackend::BranchAndBound(index) => Some(index),
            SearchBackend::DotProduct(_) => None,
        }
    }

    /// Returns the parts that adding rows changes. Tiles and overlap counting cannot follow such
    /// changes, and are disabled.
    pub fn start_editing(&mut self) -> Option<(&mut SearchIndex, &mut RowStore)> {
        (self.postings, self.tile_index) = (None, None);
        match &mut self.backend {
            SearchBackend::BranchAndBound(index) => Some((index, &mut self.store)),
            SearchBackend::DotProduct(_) => None,
        }
    }

    /// Encodes the values of `row`, in the model's feature order.
    pub fn encode_query<'a>(
        &'a self,
        row: &[Symbol],
        schema: &'a Schema,
    ) -> Result<SmallVec<QueryValue<'a>, 16>, Error> {
        let mut query_values = SmallVec::with_capacity(self.n_features);
        for feature_idx in 0..self.n_features {
            query_values.push(match &self.backend {
                SearchBackend::BranchAndBound(index) => {
                    index.caches[feature_idx].column.encode_value(row, schema)?
                }
                SearchBackend::DotProduct(dot_product) => {
                    dot_product.encode_value(feature_idx, row, schema)?
                }
            });
        }
        Ok(query_values)
    }

    /// Returns a sort key that is similar for rows whose searches read the same blocks.
    pub fn compute_locality_key(&self, row: &[Symbol], schema: &Schema) -> usize {
        match &self.backend {
            SearchBackend::BranchAndBound(index) => {
                index.blocks.partition.find_nearest_block(|feature| {
                    let column = &index.caches[feature].column;
                    (column.encode_value(row, schema))
                        .map_or(0, |query_value| column.find_nearest_code(&query_value))
                })
            }
            SearchBackend::DotProduct(_) => 0,
        }
    }

    /// Fills `result` with the `k` nearest shells, or all if there are fewer. If `detail` is below
    /// [`Detail::Neighbours`], `result.neighbours` may be empty.
    pub fn search(
        &self,
        query: &Query<'_>,
        k: usize,
        detail: Detail,
        instructions: SimdLevel,
        result: &mut SearchResult,
    ) {
        let SearchResult {
            shells,
            neighbours,
            zero_distance_rows,
            scratch,
            ..
        } = result;
        let store = &self.store;
        neighbours.clear();
        zero_distance_rows.clear();
        match &self.backend {
            SearchBackend::BranchAndBound(index) => {
                let postings = self
                    .postings
                    .as_ref()
                    .filter(|_| detail < Detail::Neighbours);
                let counting = postings.and_then(|postings| {
                    Some((postings, MatchPatterns::new(query, k, self.n_classes)?))
                });
                let max_candidates =
                    counting.map_or(usize::MAX, |_| 512 + store.len() / CANDIDATE_LIMIT_DIVISOR);
                let limits = SearchLimits { k, max_candidates };
                let is_complete = dispatch!(instructions.level, simd => index.search(simd, store, query, limits, scratch, neighbours));
                if let (false, Some((postings, patterns))) = (is_complete, counting) {
                    let postings = postings.get_or_init(|| Postings::new(index, store.len()));
                    *shells = patterns.count_shells(
                        postings,
                        store,
                        query,
                        (k, self.n_classes),
                        zero_distance_rows,
                    );
                    return;
                }
            }
            SearchBackend::DotProduct(dot_product) => {
                dispatch!(instructions.level, _simd => dot_product.search(store, query, k, &mut scratch.candidates));
                neighbours.extend(scratch.candidates.rows());
            }
        }
        result.group_into_shells(store, query.scope, k);
    }

    /// Counts a batch of `n_queries`. Returns the minimum number of queries for which
    /// [`search_tile`](Self::search_tile) is faster than single searches, if there is one.
    pub fn plan_tiles(&self, n_queries: usize) -> Option<usize> {
        let n_total = self.n_batch_queries.fetch_add(n_queries, Ordering::Relaxed) + n_queries;
        (self.tile_index.is_some() && n_total >= self.store.len() / ROWS_PER_TILE_QUERY)
            .then_some(MIN_QUERIES_FOR_TILES)
    }

    /// Finds candidates for the `k` nearest shells of up to 64 `queries`, among all rows.
    pub fn search_tile(
        &self,
        queries: &[&[QueryValue<'_>]],
        k: usize,
        instructions: SimdLevel,
        tile: &mut TileResult,
    ) {
        if let (SearchBackend::BranchAndBound(index), Some(tile_index)) =
            (&self.backend, &self.tile_index)
        {
            let tile_index = tile_index.get_or_init(|| TileIndex::new(index));
            let max_candidates = k
                .saturating_mul(16)
                .saturating_add(512 + self.store.len() / CANDIDATE_LIMIT_DIVISOR);
            let limits = SearchLimits { k, max_candidates };
            tile_index.search(instructions.level, index, queries, limits, tile);
        }
    }

    /// Fills `result` with the `k` nearest shells of the query in `lane` of `tile`. Returns false
    /// if the tile's candidates do not determine them.
    pub fn read_lane(
        &self,
        query: &Query<'_>,
        k: usize,
        tile: &TileResult,
        lane: usize,
        result: &mut SearchResult,
    ) -> bool {
        let (SearchBackend::BranchAndBound(index), Some(rows)) =
            (&self.backend, tile.list_rows(lane))
        else {
            return false;
        };
        result.neighbours.clear();
        result.neighbours.extend(rows.map(|row| (0.0, row)));
        for (feature, (cache, query_value)) in index.caches.iter().zip(query.values).enumerate() {
            let get_group = index.value_groups.column_reader(feature);
            for &(_, row) in &result.neighbours {
                cache.prefetch_term(query_value, get_group(row));
            }
        }
        for (feature, (cache, query_value)) in index.caches.iter().zip(query.values).enumerate() {
            let get_group = index.value_groups.column_reader(feature);
            for (sum, row) in &mut result.neighbours {
                *sum += cache.compute_exact_term(query_value, &[], get_group(*row));
            }
        }
        result.zero_distance_rows.clear();
        result.group_into_shells(&self.store, query.scope, k);
        let farthest = result
            .shells
            .get(k - 1)
            .map_or(f64::INFINITY, |shell| shell.distance);
        tile.covers(lane, farthest)
    }
}

impl SearchResult {
    /// Sorts `neighbours`, and groups the nearest into at most `k` shells.
    fn group_into_shells(&mut self, store: &RowStore, scope: Scope<'_>, k: usize) {
        let Self {
            shells,
            neighbours,
            zero_distance_rows,
            tally,
            ..
        } = self;
        neighbours.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        zero_distance_rows.extend(
            neighbours
                .iter()
                .take_while(|&&(distance, _)| distance == 0.0)
                .map(|&(_, stored)| stored),
        );

        shells.clear();
        let mut start = 0;
        while let Some(&(distance, _)) = neighbours.get(start).filter(|_| shells.len() < k) {
            let end =
                start + neighbours[start..].partition_point(|other| other.0 - distance < EPSILON);
            for &(_, stored) in &neighbours[start..end] {
                tally.add(scope.counts(store, stored), 1.0);
            }
            shells.push(ShellCounts {
                distance,
                counts: tally.drain_counts().collect(),
                neighbour_range: start..end,
            });
            start = end;
        }
    }
}
