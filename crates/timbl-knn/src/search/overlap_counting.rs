//! Computes shells by counting, for overlap searches in which much of the training data votes.
//!
//! Under overlap, a row's distance depends only on its *match pattern*: the set of features on
//! which it equals the query or, if all weights are equal, their number. Distances are computed and
//! sorted per pattern instead of per row.

use crate::EPSILON;
use crate::index::query::Query;
use crate::index::row_store::RowStore;
use crate::index::search_index::SearchIndex;
use crate::statistics::class_counts::nonzero_counts;
use crate::util::jagged_array::JaggedArray;
use crate::vote::ShellCounts;

/// The maximum size of the shell-by-class count matrix.
const MAX_CELLS: usize = 1 << 22;

/// An inverted index: for each feature and value group, the stored rows that have it.
pub(crate) struct Postings(Vec<JaggedArray<u32>>);

/// The encoding of one query's match patterns as integers below `len`.
#[derive(Clone, Copy)]
pub(crate) struct MatchPatterns {
    /// Whether a pattern is the number of matching features, instead of a bit mask of them.
    is_match_count: bool,
    len: usize,
}

impl Postings {
    pub fn new(index: &SearchIndex, n_rows: usize) -> Self {
        let features = index.caches.iter().enumerate().map(|(feature, cache)| {
            let groups = (0..n_rows as u32).map(index.value_groups.column_reader(feature));
            JaggedArray::from_pairs(cache.column.masses.len(), groups.zip(0..))
        });
        Self(features.collect())
    }
}

impl MatchPatterns {
    /// Returns `None` if patterns would not fit in 16 bits, or the counts would exceed
    /// [`MAX_CELLS`].
    pub fn new(query: &Query<'_>, k: usize, n_classes: usize) -> Option<Self> {
        let width = query.values.len();
        let is_match_count = query
            .values
            .iter()
            .all(|query_value| query_value.weight == query.values[0].weight);
        let len = if is_match_count {
            width + 1
        } else {
            1 << width.min(17)
        };
        (len <= 1 << u16::BITS && k.min(len) * n_classes <= MAX_CELLS).then_some(Self {
            is_match_count,
            len,
        })
    }

    /// Returns the `k` nearest shells, and appends to `exact_matches` the stored row that matches
    /// every feature.
    pub fn count_shells(
        self,
        postings: &Postings,
        store: &RowStore,
        query: &Query<'_>,
        (k, n_classes): (usize, usize),
        exact_matches: &mut Vec<u32>,
    ) -> Vec<ShellCounts> {
        let mut pattern_of_row = vec![0u16; store.len()];
        for (feature, (query_value, rows)) in query.values.iter().zip(&postings.0).enumerate() {
            let step = if self.is_match_count { 1 } else { 1 << feature };
            if (query_value.group as usize) < rows.len() {
                rows[query_value.group as usize]
                    .iter()
                    .for_each(|&row| pattern_of_row[row as usize] += step);
            }
        }
        let rows = || {
            (0..)
                .zip(&pattern_of_row)
                .map(|(row, &pattern)| (usize::from(pattern), query.scope.counts(store, row)))
        };

        let mut occurs = vec![false; self.len];
        rows().for_each(|(pattern, counts)| occurs[pattern] |= !counts.is_empty());
        let occurring = (0..self.len).filter(|&pattern| occurs[pattern]);
        let mut by_distance: Vec<_> = occurring
            .map(|pattern| (self.compute_distance(query, pattern), pattern))
            .collect();
        by_distance.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut distances, mut shell_of_pattern) = (Vec::new(), vec![usize::MAX; self.len]);
        for (distance, pattern) in by_distance {
            if distances
                .last()
                .is_none_or(|first| distance - first >= EPSILON)
            {
                if distances.len() == k {
                    break;
                }
                distances.push(distance);
            }
            shell_of_pattern[pattern] = distances.len() - 1;
        }

        let mut cells = vec![0; distances.len() * n_classes];
        for (pattern, counts) in rows() {
            let shell = shell_of_pattern[pattern];
            if shell < distances.len() {
                counts.iter().for_each(|entry| {
                    cells[shell * n_classes + entry.class as usize] += entry.count
                });
            }
        }
        if occurs[self.len - 1] {
            exact_matches.extend(
                pattern_of_row
                    .iter()
                    .position(|&pattern| usize::from(pattern) == self.len - 1)
                    .map(|row| row as u32),
            );
        }
        let shell = |(distance, cells)| ShellCounts {
            distance,
            counts: nonzero_counts(cells).collect(),
            neighbour_range: 0..0,
        };
        distances
            .into_iter()
            .zip(cells.chunks_exact(n_classes))
            .map(shell)
            .collect()
    }

    fn compute_distance(self, query: &Query<'_>, pattern: usize) -> f64 {
        let differs = |feature: usize| {
            if self.is_match_count {
                feature >= pattern
            } else {
                pattern >> feature & 1 == 0
            }
        };
        let differing = query
            .values
            .iter()
            .enumerate()
            .filter(|&(feature, _)| differs(feature));
        differing.fold(0.0, |sum, (_, query_value)| sum + query_value.weight)
    }
}
