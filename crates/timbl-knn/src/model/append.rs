//! Adds training rows to an IB1 model without rebuilding its index.
//!
//! The blocks stay as they are, and every search also reads the added rows. A value whose class
//! distribution changes moves to a group of its own with the same code, so the bounds remain valid.
//! The weights are recomputed from the class counts, and each query carries them.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use instances::{Rows, Schema, Symbol};

use crate::statistics::features::{FeatureStatistics, finish_weights};
use crate::util::jagged_array::JaggedArray;
use crate::util::symbol_map::SymbolMap;
use crate::util::value_text::{get_value_text, parse_number};
use crate::{Algorithm, Error, IndexLayout, MAX_ROWS, Model, Summary, Training, Weighting};

/// An index takes this many added rows, and one more for each [`INDEXED_ROWS_PER_ADDED_ROW`]. Beyond
/// that, rebuilding it costs less than the added rows cost the searches.
const MIN_ADDED_ROWS: usize = 64;
const INDEXED_ROWS_PER_ADDED_ROW: usize = 512;

/// Rebuilding an index costs about as much as tiles save on one query for each this many rows.
const INDEXED_ROWS_PER_QUERY: usize = 64;

/// The state of a model with added rows.
pub(super) struct Additions {
    /// The layout of the rows before them.
    pub layout: IndexLayout,
    /// In the order of the index.
    features: Vec<ValueLookup>,
    /// The number of queries in batches since the last addition.
    n_queries: AtomicUsize,
    retrained: OnceLock<Box<Model>>,
}

struct ValueLookup {
    value_of_symbol: SymbolMap,
    /// The indexed stored rows of each value. Empty unless the metric compares distributions.
    stored_rows: JaggedArray<u32>,
}

impl Model {
    /// Appends `added`, which must be compatible with the training rows. Returns false if that needs
    /// retraining, in which case the training rows are unchanged and nothing else may be used.
    pub(super) fn try_append(&mut self, added: &Training, schema: &Schema) -> bool {
        added.instances.is_empty() || self.append(added, schema).is_some()
    }

    /// Returns a model with a new index, once batches have had enough queries to pay for one.
    pub(super) fn find_retrained(
        &self,
        n_queries: usize,
        schema: &Schema,
    ) -> Result<Option<&Self>, Error> {
        let Some(additions) = &self.additions else {
            return Ok(None);
        };
        let n_queries = additions.n_queries.fetch_add(n_queries, Ordering::Relaxed) + n_queries;
        if additions.retrained.get().is_none()
            && n_queries > MIN_ADDED_ROWS + self.training.instances.len() / INDEXED_ROWS_PER_QUERY
        {
            // Training runs rayon tasks, which could wait for this cell, so it stays outside of it.
            let retrained = self
                .options
                .fit(self.training.clone(), schema)?
                .with_simd_level(self.instructions);
            additions.retrained.get_or_init(|| Box::new(retrained));
        }
        Ok(additions.retrained.get().map(Box::as_ref))
    }

    fn append(&mut self, added: &Training, schema: &Schema) -> Option<()> {
        let n_indexed = (self.additions.as_ref())
            .map_or(self.training.instances.len(), |additions| {
                additions.layout.row_count()
            });
        let n_rows = self.training.instances.len() + added.instances.len();
        if self.options.algorithm != Algorithm::Ib1
            || added.exemplar_weights.is_some()
            || n_rows > compute_row_capacity(n_indexed)
        {
            return None;
        }
        let mut additions = self.additions.take().or_else(|| self.create_additions())?;
        (additions.n_queries, additions.retrained) = Default::default();
        let (index, store) = self.instance_base.as_mut()?.start_editing()?;
        let distance = self.options.settings.distance;
        for (row, &class) in added.instances.rows().iter().zip(added.instances.classes()) {
            let class = self.classes.push(class);
            for (feature_idx, (feature_stats, lookup)) in self
                .features
                .iter_mut()
                .zip(&mut additions.features)
                .enumerate()
            {
                let symbol = row[feature_stats.feature];
                if lookup.value_of_symbol.get(symbol).is_none() {
                    // A new value can change whether a numeric metric or weighting applies.
                    let needs_numbers = self
                        .options
                        .metric(feature_stats.feature)
                        .compares_numbers()
                        || distance.weighting == Weighting::StandardDeviation;
                    lookup
                        .value_of_symbol
                        .insert(symbol, feature_stats.symbols.len() as u32);
                    push_value(feature_stats, symbol, needs_numbers, schema)?;
                }
                let value = lookup.value_of_symbol.get(symbol)? as usize;
                feature_stats.count_row(value, class);
                let column = &mut index.caches[feature_idx].column;
                if column.update_value(feature_stats, value, distance.min_frequency) {
                    let group = column.find_group(symbol);
                    for &stored in &lookup.stored_rows[value] {
                        index.value_groups.set(stored, feature_idx, group);
                    }
                }
            }
            index.push_row(row);
            store.push(class);
        }
        for feature_stats in &mut self.features {
            feature_stats
                .compute_weight(&self.options, &self.classes)
                .ok()?;
        }
        index.summation_order = finish_weights(&self.options, &mut self.features);
        for (cache, feature_stats) in index.caches.iter_mut().zip(&self.features) {
            cache.column.weight = feature_stats.weight;
        }
        let used = index.summation_order.iter().map(|&idx| &self.features[idx]);
        self.summary = Summary::new(&self.classes, used, self.summary.features.len());
        self.additions = Some(additions);
        self.training.append(added).ok()
    }

    fn create_additions(&self) -> Option<Additions> {
        let (layout, store) = (self.to_layout()?, &self.instance_base.as_ref()?.store);
        let create_lookup = |feature_stats| {
            ValueLookup::new(feature_stats, self.training.instances.rows(), &store.of_row)
        };
        Some(Additions {
            layout,
            features: self.features.iter().map(create_lookup).collect(),
            n_queries: AtomicUsize::new(0),
            retrained: OnceLock::new(),
        })
    }
}

impl ValueLookup {
    fn new(feature_stats: &FeatureStatistics, rows: &Rows, stored_of_row: &[u32]) -> Self {
        let value_of_symbol: SymbolMap = feature_stats.symbols.iter().copied().zip(0..).collect();
        let mut stored_rows = JaggedArray::new();
        if feature_stats.metric.compares_distributions() {
            let values = Vec::from_iter(
                rows.iter()
                    .map(|row| value_of_symbol.get(row[feature_stats.feature]).unwrap_or(0)),
            );
            let pairs = values.iter().copied().zip(stored_of_row.iter().copied());
            stored_rows = JaggedArray::from_pairs(feature_stats.symbols.len(), pairs);
        }
        Self {
            value_of_symbol,
            stored_rows,
        }
    }
}

/// Returns the number of rows, added ones included, that an index of `n_indexed` rows can have.
pub(super) fn compute_row_capacity(n_indexed: usize) -> usize {
    (n_indexed + MIN_ADDED_ROWS + n_indexed / INDEXED_ROWS_PER_ADDED_ROW).min(MAX_ROWS)
}

/// Appends the new value `symbol`, or returns `None` if it needs retraining.
fn push_value(
    feature_stats: &mut FeatureStatistics,
    symbol: Symbol,
    needs_numbers: bool,
    schema: &Schema,
) -> Option<()> {
    let number = match feature_stats.metric {
        metric if metric.compares_numbers() => Some(parse_number(
            get_value_text(schema, feature_stats.feature, symbol).ok()?,
        )?),
        metric if metric.compares_strings() || needs_numbers => return None,
        _ => None,
    };
    feature_stats.push_value(symbol, number);
    Some(())
}
