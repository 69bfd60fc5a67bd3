//! Cosine and dot-product search. These distances are not sums of differences, so it scans every
//! stored row.

use std::ops::Range;

use instances::{Schema, Symbol};

use crate::index::features::feature_column::{QueryValue, Representation, UNSEEN_GROUP};
use crate::index::query::Query;
use crate::index::row_store::RowStore;
use crate::search::candidates::CandidateSet;
use crate::statistics::features::FeatureStatistics;
use crate::util::value_text::{get_value_text, parse_number};
use crate::{EPSILON, Error, Metric};

/// The number of rows per chunk, so that their sums fit in the L1 cache.
const ROWS_PER_CHUNK: usize = 256;

/// The dot product at which TiMBL's distance is 0.
const MAX_PRODUCT: f64 = i32::MAX as f64;

pub(crate) struct DotProductSearch {
    metric: Metric,
    features: Vec<NumericColumn>,
}

struct NumericColumn {
    feature: usize,
    weight: f64,
    of_stored: Vec<f64>,
}

impl DotProductSearch {
    /// Copies the numbers of the training rows at `rows`.
    pub fn new(metric: Metric, features: &[FeatureStatistics], rows: &[u32]) -> Self {
        let numbers = |feature_stats: &FeatureStatistics| NumericColumn {
            feature: feature_stats.feature,
            weight: feature_stats.weight,
            of_stored: rows
                .iter()
                .map(|&row| feature_stats.numbers[feature_stats.of_row[row as usize] as usize])
                .collect(),
        };
        Self {
            metric,
            features: features.iter().map(numbers).collect(),
        }
    }

    /// Encodes the value of `row` at `feature_idx` in the model's feature order. A non-numeric
    /// value is 0.
    pub fn encode_value(
        &self,
        feature_idx: usize,
        row: &[Symbol],
        schema: &Schema,
    ) -> Result<QueryValue<'static>, Error> {
        let NumericColumn {
            feature, weight, ..
        } = self.features[feature_idx];
        let number = parse_number(get_value_text(schema, feature, row[feature])?).unwrap_or(0.0);
        Ok(QueryValue {
            group: UNSEEN_GROUP,
            weight,
            representation: Representation::Number { number, range: 1.0 },
            is_cacheable: true,
        })
    }

    /// Fills `candidates` with the rows within the `k` nearest distances.
    #[inline(always)]
    pub fn search(
        &self,
        store: &RowStore,
        query: &Query<'_>,
        k: usize,
        candidates: &mut CandidateSet,
    ) {
        candidates.reset(k, 0.0);
        for start in (0..store.len()).step_by(ROWS_PER_CHUNK) {
            let rows = start..store.len().min(start + ROWS_PER_CHUNK);
            let distances = self.compute_distances(query, rows.clone());
            for (row, distance) in rows.zip(distances) {
                let row = row as u32;
                let distance = store.apply_exemplar_weight(distance, row);
                if distance <= candidates.threshold() && !query.scope.counts(store, row).is_empty()
                {
                    candidates.insert(distance, row);
                }
            }
        }
    }

    #[inline(always)]
    fn compute_distances(&self, query: &Query<'_>, rows: Range<usize>) -> [f64; ROWS_PER_CHUNK] {
        if query.scope.n_matched_features() == self.features.len() {
            return [0.0; ROWS_PER_CHUNK];
        }
        // The squared norms are recomputed, because leave-one-out gives each query different
        // weights.
        let (mut products, mut squares, mut query_square) =
            ([0.0; ROWS_PER_CHUNK], [0.0; ROWS_PER_CHUNK], 0.0);
        for (numbers, query_value) in self
            .features
            .iter()
            .zip(query.values)
            .skip(query.scope.n_matched_features())
        {
            let Representation::Number { number, .. } = query_value.representation else {
                continue;
            };
            query_square += number * number * query_value.weight;
            let sums = products.iter_mut().zip(&mut squares);
            for ((product, square), stored) in sums.zip(&numbers.of_stored[rows.clone()]) {
                *product += number * stored * query_value.weight;
                *square += stored * stored * query_value.weight;
            }
        }
        for (product, square) in products.iter_mut().zip(squares) {
            *product = match self.metric {
                Metric::Cosine => 1.0 - *product / ((query_square * square).sqrt() + EPSILON),
                _ => (MAX_PRODUCT - *product) / MAX_PRODUCT,
            };
        }
        products
    }
}
