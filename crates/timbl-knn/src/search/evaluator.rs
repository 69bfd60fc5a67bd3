//! Computes the distance from one query to a stored row: approximately, as the last filter of the
//! search, and exactly.

use smallvec::SmallVec;

use crate::index::features::distance_table::DistanceTable;
use crate::index::features::feature_column::{QueryValue, Representation};
use crate::index::query::{Query, Scope};
use crate::index::row_store::RowStore;
use crate::index::search_index::SearchIndex;
use crate::search::candidates::CandidateSet;

/// The number of rows whose approximate sums are computed together.
const ROWS_PER_CHUNK: usize = 64;

pub(crate) struct DistanceEvaluator<'a> {
    index: &'a SearchIndex,
    store: &'a RowStore,
    query_values: &'a [QueryValue<'a>],
    scope: Scope<'a>,
    tables: SmallVec<&'a DistanceTable, 32>,
    max_magnitude: f32,
    /// An upper bound on the absolute error of an approximate sum.
    error: f64,
}

impl<'a> DistanceEvaluator<'a> {
    pub fn new(
        index: &'a SearchIndex,
        store: &'a RowStore,
        query: &Query<'a>,
        tables: SmallVec<&'a DistanceTable, 32>,
    ) -> Self {
        let Query {
            values: query_values,
            scope,
            ..
        } = *query;
        let max_magnitude: f32 = tables.iter().map(|table| table.max_magnitude).sum();
        let summing_error = max_magnitude * tables.len() as f32 * f32::EPSILON / 2.0;
        let error = f64::from(tables.iter().map(|table| table.error).sum::<f32>() + summing_error);
        Self {
            index,
            store,
            query_values,
            scope,
            tables,
            max_magnitude,
            error,
        }
    }

    pub fn tables(&self) -> &[&'a DistanceTable] {
        &self.tables
    }

    /// An upper bound on any sum of terms.
    pub fn max_magnitude(&self) -> f32 {
        self.max_magnitude
    }

    /// Resets `candidates` for `k` distances. It receives approximate sums, or exact distances if
    /// there are exemplar weights, because dividing by those would magnify the error.
    pub fn reset_candidates(&self, k: usize, candidates: &mut CandidateSet) {
        candidates.reset(
            k,
            if self.store.divisors.is_some() {
                0.0
            } else {
                self.error
            },
        );
    }

    /// A row can be discarded if its approximate sum, or a lower bound of it, exceeds this positive
    /// threshold.
    #[inline]
    pub fn pruning_threshold(&self, candidates: &CandidateSet) -> f32 {
        match self.store.divisors {
            None => candidates.threshold() as f32,
            Some(_) => {
                (self.compute_sum_limit(candidates, self.store.max_divisor) as f32).max(1e-30)
            }
        }
    }

    /// The third filter: drains `survivors` into `candidates`. Returns the number of rows in scope.
    #[inline(never)]
    pub fn refine(&self, survivors: &mut Vec<u32>, candidates: &mut CandidateSet) -> usize {
        if !matches!(self.scope, Scope::All) {
            survivors.retain(|&row| !self.scope.counts(self.store, row).is_empty());
        }
        for rows in survivors.chunks(ROWS_PER_CHUNK) {
            for (&row, sum) in rows.iter().zip(self.compute_approximate_sums(rows)) {
                let sum = f64::from(sum);
                match &self.store.divisors {
                    None => candidates.insert(sum, row),
                    Some(divisors)
                        if sum > self.compute_sum_limit(candidates, divisors[row as usize]) => {}
                    Some(_) => candidates.insert(self.compute_exact_distance(row), row),
                }
            }
        }
        survivors.drain(..).len()
    }

    /// Iterates by feature, so that the cache misses of many `rows` overlap.
    #[inline(always)]
    fn compute_approximate_sums(&self, rows: &[u32]) -> [f32; ROWS_PER_CHUNK] {
        let mut sums = [0.0; ROWS_PER_CHUNK];
        for (feature, (table, query_value)) in self
            .tables
            .iter()
            .zip(self.query_values)
            .enumerate()
            .skip(self.scope.n_matched_features())
        {
            let groups = &self.index.value_groups;
            if let Representation::Number { number, range } = query_value.representation {
                let column = &self.index.caches[feature].column;
                groups.add_terms(feature, rows, &mut sums, |group| {
                    (column.compute_numeric_difference(number, group, range) * query_value.weight)
                        as f32
                });
            } else {
                groups.add_terms(feature, rows, &mut sums, table.term_reader());
            }
        }
        sums
    }

    /// Prefetches what the exact distances of `rows` read.
    pub fn prefetch_exact(&self, rows: impl Iterator<Item = u32>) {
        for row in rows {
            for (feature, (cache, query_value)) in
                self.index.caches.iter().zip(self.query_values).enumerate()
            {
                cache.prefetch_term(
                    query_value,
                    self.index.value_groups.column_reader(feature)(row),
                );
            }
        }
    }

    /// The distance, with TiMBL's order of operations.
    #[inline]
    pub fn compute_exact_distance(&self, row: u32) -> f64 {
        let features = &self.index.summation_order[self.scope.n_matched_features()..];
        let sum = features.iter().fold(0.0, |sum, &feature| {
            let group = self.index.value_groups.column_reader(feature)(row);
            sum + self.index.caches[feature].compute_exact_term(
                &self.query_values[feature],
                &self.tables[feature].exact_differences,
                group,
            )
        });
        self.store.apply_exemplar_weight(
            if self.index.takes_square_root {
                sum.sqrt()
            } else {
                sum
            },
            row,
        )
    }

    /// Returns the largest approximate sum that is within the threshold of `candidates` after
    /// division by `divisor`.
    #[inline]
    fn compute_sum_limit(&self, candidates: &CandidateSet, divisor: f64) -> f64 {
        let distance = candidates.threshold() * divisor;
        (if self.index.takes_square_root {
            distance * distance
        } else {
            distance
        }) + 2.0 * self.error
    }
}
