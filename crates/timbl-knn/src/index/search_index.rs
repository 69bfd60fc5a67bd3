//! The index for metrics that sum one weighted difference per feature.

use instances::{Rows, Symbol};
use prefetch_index::prefetch_index;
use rayon::prelude::*;

use crate::Metric;
use crate::index::blocks::Blocks;
use crate::index::features::feature_column::{FeatureColumn, QueryValue, UNSEEN_GROUP};
use crate::index::features::table_cache::DistanceTableCache;
use crate::index::partition::Partition;
use crate::index::presence::PresenceBitmaps;
use crate::index::row_store::RowStore;
use crate::index::value_groups::ValueGroupMatrix;
use crate::util::simd::{LANES, PREFETCH_DISTANCE};

/// A model's memory budget for cached distance tables, over all features.
const CACHE_BYTES: usize = 48 << 20;

pub(crate) struct SearchIndex {
    pub caches: Vec<DistanceTableCache>,
    pub blocks: Blocks,
    pub value_groups: ValueGroupMatrix,
    /// `Some` for the features under overlap.
    pub presence: Vec<Option<PresenceBitmaps>>,
    /// The indices of `caches` in the order in which terms are summed. Only added rows permute it.
    pub summation_order: Vec<usize>,
    /// Whether a distance is the square root of the sum of terms.
    pub takes_square_root: bool,
}

impl SearchIndex {
    /// Indexes the stored rows of `store`, whose values are in `rows`. Returns `None` if one of
    /// `columns` lacks a value.
    pub fn new(
        columns: Vec<FeatureColumn>,
        rows: &Rows,
        store: &RowStore,
        partition: Partition,
        global: Metric,
    ) -> Option<Self> {
        let width = columns.len();
        let (mut value_groups, mut groups) = (
            ValueGroupMatrix::with_capacity(store.len(), width),
            vec![0; width],
        );
        for stored in 0..store.len() {
            let later =
                rows.row(store.first_row((stored + PREFETCH_DISTANCE).min(store.len() - 1) as u32));
            prefetch_index(later, 0);
            prefetch_index(later, later.len() - 1);
            let row = rows.row(store.first_row(stored as u32));
            for (group, column) in groups.iter_mut().zip(&columns) {
                *group = column.find_group(row[column.feature]);
            }
            if groups.contains(&UNSEEN_GROUP) {
                return None;
            }
            value_groups.push_row(&groups);
        }
        let blocks = Blocks::new(&columns, &value_groups, partition);
        let mut presence = Vec::from_iter(columns.iter().map(|column| {
            (column.metric == Metric::Overlap)
                .then(|| PresenceBitmaps::new(column.masses.len(), &blocks))
        }));
        for superblock in 0..blocks.len().div_ceil(LANES) {
            for (feature, bitmaps) in presence.iter_mut().enumerate() {
                if let Some(bitmaps) = bitmaps {
                    bitmaps.add_superblock(&blocks, superblock, &value_groups, feature);
                }
            }
        }
        let create_cache = |column| DistanceTableCache::new(column, CACHE_BYTES / width);
        Some(Self {
            summation_order: (0..width).collect(),
            caches: columns.into_par_iter().map(create_cache).collect(),
            blocks,
            value_groups,
            presence,
            takes_square_root: global == Metric::Euclidean,
        })
    }

    /// Appends `row` as a stored row outside the blocks. The columns must have its values.
    pub fn push_row(&mut self, row: &[Symbol]) {
        let columns = self.caches.iter().map(|cache| &cache.column);
        let groups = Vec::from_iter(columns.map(|column| column.find_group(row[column.feature])));
        self.value_groups.push_row(&groups);
    }

    /// Returns the index of the block that is most similar to `query_values`.
    pub fn find_nearest_block(&self, query_values: &[QueryValue<'_>]) -> usize {
        self.blocks.partition.find_nearest_block(|feature| {
            self.caches[feature]
                .column
                .find_nearest_code(&query_values[feature])
        })
    }
}
