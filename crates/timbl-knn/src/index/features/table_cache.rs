//! Computes a feature's distance tables and exact terms, and caches those of its most frequent
//! value groups.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::Simd;
use prefetch_index::prefetch_index;

use crate::distance::distribution::ClassDistributions;
use crate::distance::exact::ClassProbability;
use crate::index::features::distance_table::DistanceTable;
use crate::index::features::feature_column::{FeatureColumn, QueryValue, Representation};

/// The maximum number of cached tables per feature. Slot numbers must fit in a `u8`, below
/// [`NO_SLOT`].
const MAX_SLOTS: usize = 255;
const NO_SLOT: u8 = u8::MAX;

pub(crate) struct DistanceTableCache {
    pub column: FeatureColumn,
    /// Initialised by the first table that reads it.
    distributions: OnceLock<ClassDistributions>,
    slot_of_group: Vec<u8>,
    cached_tables: Vec<OnceLock<Box<DistanceTable>>>,
    /// The inverted bits of the exact term for each pair of slots, or 0 if it is not computed yet.
    cached_terms: Vec<AtomicU64>,
}

impl DistanceTableCache {
    /// `max_bytes` limits the size of the cached tables and terms.
    pub fn new(column: FeatureColumn, max_bytes: usize) -> Self {
        let (n_cacheable, term_bytes) = match column.strings {
            Some(_) => (column.masses.len(), size_of::<u16>() + size_of::<f64>()),
            None => (column.distributions.len(), size_of::<u16>()),
        };
        let slot_bytes =
            size_of::<DistanceTable>() + n_cacheable * term_bytes + MAX_SLOTS * size_of::<f64>();
        let mut cached: Vec<usize> = (0..n_cacheable).collect();
        cached.sort_by(|&a, &b| column.masses[b].total_cmp(&column.masses[a]));
        cached.truncate(MAX_SLOTS.min(max_bytes / slot_bytes));
        let mut slot_of_group = vec![NO_SLOT; n_cacheable];
        (0..=u8::MAX)
            .zip(&cached)
            .for_each(|(slot, &group)| slot_of_group[group] = slot);
        Self {
            distributions: OnceLock::new(),
            column,
            slot_of_group,
            cached_tables: cached.iter().map(|_| OnceLock::new()).collect(),
            cached_terms: (0..cached.len().pow(2))
                .map(|_| AtomicU64::new(0))
                .collect(),
        }
    }

    /// Returns the cached table of `query_value`, or else computes it in `scratch`.
    #[inline(always)]
    pub fn get_table<'a, S: Simd>(
        &'a self,
        simd: S,
        query_value: &QueryValue<'_>,
        scratch: &'a mut DistanceTable,
        buffer: &mut Vec<f32>,
    ) -> &'a DistanceTable {
        let cached = self
            .find_query_slot(query_value)
            .map(|slot| &self.cached_tables[slot]);
        if let Some(table) = cached.and_then(OnceLock::get) {
            return table;
        }
        self.fill_table(simd, query_value, scratch, buffer);
        if let Some(cached) = cached {
            cached.get_or_init(|| Box::new(scratch.clone()));
        }
        scratch
    }

    /// Returns the exact weighted difference between `query_value` and the group `stored`. A
    /// string metric reads it from `exact_differences`.
    #[inline]
    pub fn compute_exact_term(
        &self,
        query_value: &QueryValue<'_>,
        exact_differences: &[f64],
        stored: u32,
    ) -> f64 {
        match query_value.representation {
            _ if query_value.group == stored => 0.0,
            Representation::Opaque => query_value.weight,
            Representation::Distribution(distribution) => {
                self.compute_distribution_term(query_value, distribution, stored)
            }
            Representation::Number { number, range } => {
                self.column
                    .compute_numeric_difference(number, stored, range)
                    * query_value.weight
            }
            Representation::Text(_) => exact_differences[stored as usize] * query_value.weight,
        }
    }

    /// Prefetches what [`compute_exact_term`](Self::compute_exact_term) reads.
    #[inline]
    pub fn prefetch_term(&self, query_value: &QueryValue<'_>, stored: u32) {
        if let Some(distribution) = self.column.distribution(stored) {
            prefetch_index(distribution, 0);
            prefetch_index(distribution, distribution.len() / 2);
            prefetch_index(
                &self.cached_terms,
                self.find_pair_index(query_value, stored).unwrap_or(0),
            );
        }
    }

    /// Caches the terms for pairs of frequent groups, whose distributions are the longest.
    #[inline]
    fn compute_distribution_term(
        &self,
        query_value: &QueryValue<'_>,
        distribution: &[ClassProbability],
        stored: u32,
    ) -> f64 {
        let term = || {
            self.column
                .compute_distribution_difference(distribution, stored)
                * query_value.weight
        };
        let Some(pair) = self.find_pair_index(query_value, stored) else {
            return term();
        };
        let cached = &self.cached_terms[pair];
        let mut bits = cached.load(Ordering::Relaxed);
        if bits == 0 {
            // Threads that race here store the same value.
            bits = !term().to_bits();
            cached.store(bits, Ordering::Relaxed);
        }
        f64::from_bits(!bits)
    }

    #[inline]
    fn find_pair_index(&self, query_value: &QueryValue<'_>, stored: u32) -> Option<usize> {
        Some(
            self.find_query_slot(query_value)? * self.cached_tables.len()
                + self.find_slot(stored)?,
        )
    }

    #[inline]
    fn find_query_slot(&self, query_value: &QueryValue<'_>) -> Option<usize> {
        self.find_slot(query_value.group)
            .filter(|_| query_value.is_cacheable)
    }

    #[inline]
    fn find_slot(&self, group: u32) -> Option<usize> {
        self.slot_of_group
            .get(group as usize)
            .filter(|&&slot| slot != NO_SLOT)
            .map(|&slot| usize::from(slot))
    }

    #[inline(always)]
    fn fill_table<S: Simd>(
        &self,
        simd: S,
        query_value: &QueryValue<'_>,
        table: &mut DistanceTable,
        differences: &mut Vec<f32>,
    ) {
        let column = &self.column;
        let (max_difference, error) = match (query_value.representation, &column.strings) {
            (Representation::Distribution(distribution), _) => {
                let stored = self.distributions.get_or_init(|| {
                    ClassDistributions::new(column.metric, &column.distributions, column.n_classes)
                });
                let (mut max_difference, mut error) = (
                    stored.max_magnitude,
                    stored.compute_differences(distribution, differences),
                );
                if let Some(added) = &column.added {
                    differences.resize(column.masses.len(), 1.0);
                    let groups = (differences.len() as u32..).take(added.distributions.len());
                    differences.extend(groups.map(|group| {
                        column.compute_distribution_difference(distribution, group) as f32
                    }));
                    max_difference = max_difference.max(added.max_magnitude);
                    error *= max_difference / stored.max_magnitude;
                }
                (max_difference, error)
            }
            (Representation::Text(text), Some(strings)) => {
                strings.compute_differences(simd, text, &mut table.exact_differences);
                differences.clear();
                differences.extend(table.exact_differences.iter().map(|&exact| exact as f32));
                (strings.max_difference(text).max(1.0), 0.0)
            }
            (Representation::Number { number, range }, _) => {
                return table.set_number(column, query_value, number, range);
            }
            _ => return table.set_opaque(column, query_value),
        };
        table.set_differences(
            simd,
            column,
            query_value,
            differences,
            max_difference,
            error,
        );
    }
}
